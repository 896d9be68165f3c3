#!/usr/bin/env bash
# Usage: tools/python.sh [TARGET]
# Turns the Python package on in build/, and builds the target, by default that package. It prints a
# Python that has NumPy and pytest, and that imports the package with PYTHONPATH=build/python.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/tools/setup.sh" python
python=$("$root/tools/venv.sh" python nanobind==3.1.0 pytest==9.2.0 numpy pillow)/python
grep -qsxF "PADDLE_OPS_PYTHON:FILEPATH=$python" "$root/build/CMakeCache.txt" &&
  grep -qs python_package "$root/build/build.ninja" || rm -f "$root/build/build.ninja"
"$root/tools/build.sh" build "${1:-python_package}" -DPADDLE_OPS_PYTHON="$python"
echo "$python"

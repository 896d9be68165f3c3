#!/usr/bin/env bash
# Checks formatting, Python and C++. It reads the compile commands of build/.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh lint
tools/python.sh paddle_ops >/dev/null
find platform framework operators vision tools tests examples python \( -name '*.c' -o -name '*.cc' -o -name '*.cu' -o -name '*.h' \) -print0 |
  xargs -0 clang-format --dry-run --Werror
python=$(tools/venv.sh lint mypy==2.5.0 ruff==0.17.8 numpy)
"$python/ruff" check --quiet tools python examples
"$python/ruff" format --quiet --diff tools python examples
"$python/mypy" tools
"$python/mypy" python/paddle_ops python/dropin/paddle python/checks examples
python3 tools/tidy.py build

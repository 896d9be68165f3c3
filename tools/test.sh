#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to ctest.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/tools/build.sh" build all
ctest --test-dir "$root/build" --output-on-failure --parallel "$(nproc)" "$@"

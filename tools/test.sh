#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to ctest.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/tools/python.sh" all >/dev/null
ctest --test-dir "$root/build" --output-on-failure --parallel "$(nproc)" "$@"
awk '/^\[  SKIPPED \] [0-9]+ test/ { skipped += $4 }
  / passed, [0-9]+ skipped/ { for (i = 2; i <= NF; ++i) if ($i ~ /^skipped/) skipped += $(i - 1) }
  END { print skipped + 0, "tests were skipped" }' "$root/build/Testing/Temporary/LastTest.log"

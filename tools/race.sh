#!/usr/bin/env bash
# Usage: tools/race.sh [REPEATS]. Runs the concurrent tests under ThreadSanitizer.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/build.sh build-tsan concurrency_test -DPADDLE_OPS_SANITIZE=thread
# GCC 12's runtime cannot start under the wider address randomisation of newer kernels.
launcher=(setarch "$(uname -m)" --addr-no-randomize)
"${launcher[@]}" true 2>/dev/null || launcher=()
"${launcher[@]}" build-tsan/bin/concurrency_test --gtest_brief=1 --gtest_repeat="${1:-200}" \
  --gtest_break_on_failure

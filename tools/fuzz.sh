#!/usr/bin/env bash
# Usage: tools/fuzz.sh parameters|npy|pir|program [SECONDS] [LIBFUZZER_FLAG ...]
# The corpus and any findings are kept in build-fuzz/TARGET.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
target=${1:?usage: tools/fuzz.sh parameters|npy|pir|program [SECONDS] [LIBFUZZER_FLAG ...]}
work=$root/build-fuzz/$target

"$root/tools/setup.sh" fuzz
"$root/tools/build.sh" build-fuzz fuzzer -DCMAKE_CXX_COMPILER=clang++ \
  -DPADDLE_OPS_SANITIZE=address,undefined,fuzzer-no-link
mkdir -p "$work/corpus"
PADDLE_OPS_FUZZ=$target PADDLE_OPS_FUZZ_SEEDS=$work/corpus exec "$root/build-fuzz/bin/fuzzer" \
  -max_total_time="${2:-1200}" -timeout=20 -rss_limit_mb=2048 -malloc_limit_mb=512 \
  -artifact_prefix="$work/" "${@:3}" "$work/corpus"

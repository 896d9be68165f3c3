#!/usr/bin/env bash
# Usage: check.sh [--cpu], in the bundle that bundle.sh makes. Writes report.md here.
# With --cpu it runs only what needs no GPU.
set -uo pipefail
bundle=$(cd "$(dirname "$0")" && pwd)
report=$PWD/report.md
failed=0

export PADDLE_OPS_SOURCE_DIR=$bundle/source PADDLE_OPS_REQUIRE_SHARED=1
export LD_LIBRARY_PATH=$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

step() {
  local output verdict=passed
  output=$("${@:2}" 2>&1) || { verdict=FAILED; failed=1; }
  printf '## %s: %s\n\n```\n%s\n```\n\n' "$1" "$verdict" "$(tail -n 60 <<<"$output")" >>"$report"
  echo "$1: $verdict"
}

: >"$report"
tests=(concurrency_test operators_test models_test)
if [[ ${1:-} == --cpu ]]; then
  step "ResNet-50" "$bundle/bin/paddle-ops" bench "$bundle/shared/programs/resnet50.pdmodel" \
    inputs=1x3x224x224 --random_weights --runs=3
  step "Placement of the fill" "$bundle/bin/paddle-ops" inspect "$bundle/fill.pbtxt" --place=cuda:0
else
  # A CUDA test then fails where it would have skipped.
  export PADDLE_OPS_REQUIRE_BACK_END=cuda
  step GPU nvidia-smi
fi
for test in "${tests[@]}"; do
  step "$test" "$bundle/bin/$test" --gtest_brief=1
done
if [[ ${1:-} != --cpu ]]; then
  for test in "${tests[@]}"; do
    step "$test under memcheck" compute-sanitizer --error-exitcode 1 \
      --track-stream-ordered-races all "$bundle/bin/$test" --gtest_brief=1 '--gtest_filter=*/cuda'
  done
  step "operators_test under racecheck" compute-sanitizer --error-exitcode 1 --tool racecheck \
    "$bundle/bin/operators_test" --gtest_brief=1 '--gtest_filter=*/cuda'
  step Benchmarks python3 "$bundle/benchmark.py"
fi
exit $failed

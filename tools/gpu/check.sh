#!/usr/bin/env bash
# Usage: check.sh [--cpu | STAGE ...], in the bundle that bundle.sh makes. Adds to report.md here.
# The stages, most telling first, are: tests models memcheck racecheck speed. Each ends within 10
# minutes, and by default all run. With --cpu it runs only what needs no GPU.
set -uo pipefail
bundle=$(cd "$(dirname "$0")" && pwd)
report=$PWD/report.md
failed=0

# A machine with PyTorch has cuDNN and cuBLAS in pip's nvidia-* packages.
from_pip=$(python3 -c '
import glob, sys
print(":".join(folder for root in sys.path for folder in glob.glob(root + "/nvidia/*/lib")))')
libraries=$bundle/lib${from_pip:+:$from_pip}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH=$libraries PADDLE_OPS_SOURCE_DIR=$bundle/source PADDLE_OPS_REQUIRE_SHARED=1

step() {
  local output verdict=passed left=$((deadline > SECONDS ? deadline - SECONDS : 1))
  output=$(timeout -k 5 "$left" "${@:2}" 2>&1) || { verdict="FAILED with status $?"; failed=1; }
  printf '## %s: %s\n\n```\n%s\n```\n\n' "$1" "$verdict" "$(tail -n 60 <<<"$output")" >>"$report"
  echo "$1: $verdict"
}

# Runs the tests that the filter names, each under the rest of the arguments.
run_tests() {
  for test in device_test operators_test concurrency_test models_test; do
    step "$stage: $test" "${@:2}" "$bundle/bin/$test" --gtest_brief=1 "--gtest_filter=$1"
  done
}

find_libraries() {
  step Libraries bash -c 'found=$(ldd "$0") && grep -E "libcu|not found" <<<"$found" &&
    [[ $found != *"not found"* ]]' "$bundle/lib/libpaddle_ops_cuda.so"
}

compare=(python3 "$bundle/against_cpu.py" "$bundle/bin/paddle-ops" "$bundle/shared")
PATH=$PATH:/usr/local/cuda/bin
sanitizer=(compute-sanitizer --error-exitcode 1)
(($# > 0)) || set -- tests models memcheck racecheck speed
for stage; do
  deadline=$((SECONDS + 560))
  # A CUDA test then fails where it would have skipped.
  [[ $stage == --cpu ]] || export PADDLE_OPS_REQUIRE_BACK_END=cuda
  case $stage in
    --cpu)
      find_libraries
      run_tests '*test_device:CudaModule.*:Libraries.*:Preparation.*'
      step "Models on the stand-in" env "LD_LIBRARY_PATH=$bundle/stand_in:$libraries" \
        "${compare[@]}" 'ppocr_v2*' 'resnet50.*'
      step "Placement of the fill" "$bundle/bin/paddle-ops" inspect "$bundle/fill.pbtxt" --place=cuda:0 \
        --optimize=false
      ;;
    tests)
      step GPU nvidia-smi
      find_libraries
      run_tests '*/cuda'
      ;;
    models)
      step "Models in float32" "${compare[@]}"
      step "Models in float16" "${compare[@]}" --precision=float16
      ;;
    memcheck) run_tests '*/cuda' "${sanitizer[@]}" --track-stream-ordered-races all ;;
    racecheck)
      # Only these kernels have shared memory.
      step racecheck "${sanitizer[@]}" --tool racecheck "$bundle/bin/operators_test" --gtest_brief=1 \
        '--gtest_filter=*softmax*/cuda:*_norm*/cuda:*reduce*/cuda:*.arg_m*/cuda:*pool*/cuda'
      ;;
    speed) step Benchmarks python3 "$bundle/benchmark.py" ;;
    *)
      echo "There is no stage '$stage'." >&2
      exit 2
      ;;
  esac
done
exit $failed

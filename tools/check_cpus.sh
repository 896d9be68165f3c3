#!/usr/bin/env bash
# Usage: tools/check_cpus.sh [old] [arm] [avx512] [avxvnni]. Runs tests on emulated CPUs, on x86-64 Debian.
# `arm` adds the arm64 architecture to the system's packages.
set -euo pipefail
cd "$(dirname "$0")/.."
(($# > 0)) || set -- old arm avx512 avxvnni
export PADDLE_OPS_REQUIRE_SHARED=1

# Takes a CPU model, the end of a test filter, and the kernels that must have run.
check_in_bochs() {
  tools/setup.sh bochs
  tools/build.sh build compute_test
  local report kernels
  report=$(tools/run_in_bochs.sh "$1" build/bin/compute_test --gtest_brief=1 --gtest_color=no "--gtest_filter=*/$2" |
    tee /dev/stderr)
  for kernels in "${@:3}"; do grep -q "Kernels: $kernels" <<<"$report"; done
}

for check in "$@"; do
  case $check in
    old)
      tools/setup.sh qemu
      tools/build.sh build models_test
      # The first x86-64 CPU, which has SSE2 and nothing later.
      qemu-x86_64 -cpu Opteron_G1 build/bin/models_test --gtest_brief=1 \
        --gtest_filter='*EveryCaseMatches*'
      ;;
    arm)
      tools/setup.sh qemu arm
      tools/build.sh build-arm compute_test -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
        -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DPADDLE_OPS_CUDA=OFF -DPADDLE_OPS_ONEDNN=OFF \
        -DPADDLE_OPS_BUILD_TOOLS=OFF -DPADDLE_OPS_BUILD_TESTS=ON
      qemu-aarch64 build-arm/bin/compute_test --gtest_brief=1 | tee /dev/stderr | grep 'int8 NEON dot' >/dev/null
      ;;
    avx512) check_in_bochs sapphire_rapids AVX3 'int8 AMX' 'bfloat16 AMX' ;;
    avxvnni) check_in_bochs arrow_lake AVX2 'int8 AVX-VNNI' ;;
    *)
      echo "usage: tools/check_cpus.sh [old] [arm] [avx512] [avxvnni]" >&2
      exit 1
      ;;
  esac
done

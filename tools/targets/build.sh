#!/usr/bin/env bash
# Usage: tools/targets/build.sh TARGET NAME...
# Builds those CMake targets into build-TARGET, after preparing the target. It writes only to
# standard error.
set -euo pipefail
exec >&2
root=$(cd "$(dirname "$0")/../.." && pwd)
prefix=$("$root/tools/targets/prepare.sh" "${1:-}")
folder=$root/build-$1

# Only Windows has its tests' libraries built.
tests=OFF
[[ $1 != windows-* ]] || tests=ON
[[ -f $folder/build.ninja ]] ||
  cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING --toolchain "$prefix/toolchain.cmake" \
    -DPADDLE_OPS_{CUDA,ONEDNN,MPI,VISION}=OFF -DPADDLE_OPS_COMPACT=ON -DPADDLE_OPS_BUILD_TESTS=$tests \
    -DCMAKE_INSTALL_LIBDIR=lib
cmake --build "$folder" --parallel "$(nproc)" --target "${@:2}" |
  { grep --line-buffered -v -e 'Re-checking globbed directories' -e '^ninja: no work to do' || true; }

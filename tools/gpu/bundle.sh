#!/usr/bin/env bash
# Usage: tools/gpu/bundle.sh [ARCHIVE]. Packs what a GPU machine needs to check the CUDA
# module. The archive holds models from ../shared. See docs/devices.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
archive=${1:-$root/build/paddle-ops-gpu.tar.gz}
shared=$root/../shared
limit=$((50 << 20))

"$root/tools/build.sh" build all
if [[ ! -f $root/build/lib/libpaddle_ops_cuda.so ]]; then
  echo "The CUDA module was not built: it needs nvcc and cuDNN." >&2
  exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bundle=$work/paddle-ops-gpu
mkdir -p "$bundle"/{bin,lib,stand_in,source/tests/operators,shared/programs}
cp "$root"/build/bin/{paddle-ops,concurrency_test,device_test,models_test,operators_test} "$bundle/bin"
cp "$root"/build/lib/libpaddle_ops{.so.?.?,_cuda.so} "$bundle/lib"
cp "$root"/build/stand_in/*.so "$bundle/stand_in"
strip "$bundle"/{bin,lib,stand_in}/*
# The machine has CUDA's own libraries, and the C and C++ runtimes that they need.
ldd "$root"/build/bin/{paddle-ops,operators_test} | awk '$2 == "=>" { print $3 }' | sort -u |
  grep -Ev '/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|paddle_ops|cudnn|cublasLt)\.so' | xargs cp -t "$bundle/lib"

cp -r "$root"/tests/operators/*/ "$bundle/source/tests/operators"
cp -r "$root/docs" "$bundle/source"
cp "$root"/tools/gpu/{check.sh,benchmark.py,against_cpu.py,fill.pbtxt} "$bundle"
cp -r --no-preserve=mode "$shared"/{cases,failing,models} "$bundle/shared"
cp --no-preserve=mode "$shared"/programs/*.{pdmodel,json} "$bundle/shared/programs"

tar -C "$work" -czf "$archive" paddle-ops-gpu
size=$(stat -c %s "$archive")
echo "$archive: $((size >> 20)) MiB"
((size < limit)) || { echo "That is past the limit of $((limit >> 20)) MiB." >&2; exit 1; }

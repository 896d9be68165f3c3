#!/usr/bin/env bash
# Usage: tools/check_package.sh [prefix] [deb] [models] [fetch] [protobuf=PREFIX]
# Builds hosts outside the checkout, and runs a small model through each. See docs/embedding.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(($# > 0)) || set -- prefix deb models

fail() {
  echo "$*" >&2
  exit 1
}

run_case() {
  "$1" "$work/model" "$work/case" || fail "$1 failed"
  echo "${1#"$work"/}: passed"
}

# The first argument names a build folder, and the rest go to CMake.
run_hosts() {
  cmake -S "$work/source" -B "$work/$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
  ninja -C "$work/$1" --quiet -j "$(nproc)"
  for host in "$work/$1"/*_host; do run_case "$host"; done
}

# Takes an installed runner.
read_word() {
  local shared=$root/../shared
  [[ -e $shared ]] || return 0
  [[ $("$1" ocr "$shared/images/en_word_10.png" --det="$shared/models/ppocr_v3_det" \
    --rec="$shared/models/ppocr_v2.0_rec_en") == PAIN ]] || fail "$1 misreads a picture."
}

check_exports() {
  local strangers
  strangers=$(nm -DC --defined-only "$1" | cut -c20- | grep -Ev \
    '^((typeinfo|typeinfo name|vtable) for )?paddle_ops::|^PaddleOps|^PADDLE_OPS_' || true)
  [[ -z $strangers ]] || fail "The library exports: $strangers"
}

check_prefix() {
  cmake --install "$root/build" --prefix "$work/first" --strip >/dev/null
  local prefix=$work/moved size
  mv "$work/first" "$prefix"
  run_hosts prefix -DCMAKE_PREFIX_PATH="$prefix"
  "$prefix/bin/paddle-ops" bench "$work/case/gap.pbtxt" x=32x3x7x7 --runs=1 \
    --plugin="$work/prefix/libgap_op.so" >/dev/null
  read_word "$prefix/bin/paddle-ops"

  if command -v nvcc >/dev/null; then
    nvcc -x cu -std=c++20 -shared -Xcompiler=-fPIC -I"$prefix/include" "$work/source/gap_op.cc" \
      -o "$work/libgap_cuda.so"
    "$prefix/bin/paddle-ops" ops gap --plugin="$work/libgap_cuda.so" | grep 'Kernels on cuda' ||
      fail "The plugin that nvcc built has no CUDA kernel."
  fi

  local libraries flags
  libraries=$(dirname "$(find "$prefix" -name libpaddle_ops.so)")
  read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs paddle-infer)
  c++ -std=c++11 "$work/source/infer_host.cc" "${flags[@]}" -Wl,-rpath,"$libraries" -o "$work/pkg-config"
  run_case "$work/pkg-config"

  if grep -rE '#include [<"](google|glog|gflags|Eigen|hwy|nlohmann|cuda)' "$prefix/include"; then
    fail "A public header includes another project's."
  fi
  check_exports "$libraries/libpaddle_ops.so"
  check_exports "$libraries/libpaddle_ops_vision.so"
  size=$(stat -Lc %s "$libraries/libpaddle_ops.so")
  echo "libpaddle_ops.so, stripped: $size bytes"
  ((size <= 8000000)) || fail "That is past 8 MB."
}

check_deb() {
  cpack --config "$root/build/CPackConfig.cmake" -B "$work/packages" -D 'CPACK_COMPONENTS_ALL=core;vision' >/dev/null
  local package=("$work"/packages/paddle-ops_*.deb) depends
  depends=$(dpkg-deb --field "${package[0]}" Depends)
  echo "Depends: $depends"
  [[ $depends == *libprotobuf* && $depends == *libhwy* && $depends != *dnn* && $depends != *jpeg* ]] || fail "That is wrong."
  for each in "$work"/packages/*.deb; do dpkg-deb --extract "$each" "$work/system"; done
  read_word "$work/system/usr/bin/paddle-ops"
  run_hosts deb -DCMAKE_PREFIX_PATH="$work/system/usr" -DNO_STATIC=ON
}

# Only one file and the link differ, so it borrows build/, and puts that back afterwards.
check_models() (
  programs=("$work/model/inference.pdmodel") shared=$root/../shared runner=$root/build/bin/paddle-ops
  [[ ! -e $shared ]] || programs+=("$shared"/models/ppocr_v3_det/*.pdmodel "$shared/programs/ppocr_v5_mobile_rec.json")
  build_for() {
    cmake -B "$root/build" -S "$root" -DPADDLE_OPS_MODELS="$1" --log-level=WARNING >/dev/null
    ninja -C "$root/build" --quiet paddle-ops
  }
  trap 'build_for ""' EXIT
  build_for "$(IFS=';' && echo "${programs[*]}")"
  [[ $("$runner" inspect "${programs[0]}" --json | tr -d ' \n') == *'"unsupported_ops":[]'* ]] ||
    fail "The library lacks an operator of its model."
  for program in "${programs[@]:1}"; do
    "$runner" bench "$program" x=1x3x64x64 --random_weights --runs=1 >/dev/null
  done
  if "$runner" ops svd &>/dev/null; then fail "The library has an operator that no model needs."; fi
  strip -o "$work/lean.so" "$root/build/lib/libpaddle_ops.so"
  echo "libpaddle_ops.so for ${#programs[@]} models, stripped: $(stat -c %s "$work/lean.so") bytes"
)

# It builds the latest commit, not the working tree.
check_fetch() {
  run_hosts fetch -DFROM_GIT="file://$root" -DGIT_TAG="$(git -C "$root" rev-parse HEAD)" \
    -DCMAKE_BUILD_TYPE=Release -DPADDLE_OPS_CUDA=OFF -DPADDLE_OPS_ONEDNN=OFF
}

# The hosts use the system's protobuf.
check_protobuf() {
  "$root/tools/build.sh" build-private all -DPADDLE_OPS_PRIVATE_PROTOBUF="$1" \
    -DPADDLE_OPS_BUILD_TOOLS=OFF -DPADDLE_OPS_CUDA=OFF -DPADDLE_OPS_ONEDNN=OFF
  cmake --install "$root/build-private" --prefix "$work/private" >/dev/null
  check_exports "$root/build-private/lib/libpaddle_ops.so"
  if readelf -d "$root/build-private/lib/libpaddle_ops.so" | grep 'NEEDED.*libprotobuf'; then
    fail "The library still needs a shared protobuf."
  fi
  run_hosts protobuf -DCMAKE_PREFIX_PATH="$work/private" -DNO_STATIC=ON
}

"$root/tools/setup.sh" package
"$root/tools/build.sh" build product
python3 "$root/tools/package_case.py" "$work/case"
"$root/build/bin/paddle-ops" convert "$work/case/inference.pbtxt" "$work/model/inference" >/dev/null
cp -r "$root/tests/package" "$work/source"
cp "$root/examples/gap_op.cc" "$work/source"
for check in "$@"; do
  case $check in
    prefix | deb | models | fetch) "check_$check" ;;
    protobuf=*) check_protobuf "${check#*=}" ;;
    *) fail "usage: tools/check_package.sh [prefix] [deb] [models] [fetch] [protobuf=PREFIX]" ;;
  esac
done

#!/usr/bin/env bash
# Usage: tools/check_sdk.sh [--target=linux-x86_64|system] [cmake] [c] [go]
# Builds hosts against an SDK that it has moved, and runs the shared cases through each. Without
# ../shared it runs one small case. See docs/paddle-inference.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
sdk=$work/sdk
lib=$sdk/paddle/lib
shared=$root/../shared
write_sdk=("$root/tools/sdk.sh")
if [[ ${1:-} == --target=* ]]; then
  write_sdk+=("$1")
  shift
fi
(($# > 0)) || set -- cmake c go

fail() {
  echo "$*" >&2
  exit 1
}

# The first argument is a title, and the rest a command that takes a program, parameters and a case.
run_cases() {
  local folder model count=0
  "${@:2}" "$work"/small/inference.{pbtxt,pdiparams} "$work/small" || fail "$1: the small case failed"
  for folder in "$shared"/cases/*/*/; do
    [[ -e $folder ]] || continue
    model=$shared/models/$(basename "$(dirname "$folder")")
    "${@:2}" "$model"/*.pdmodel "$model"/*.pdiparams "$folder" || fail "$1: $folder failed"
    count=$((count + 1))
  done
  ((count > 0)) || [[ -z ${PADDLE_OPS_REQUIRE_SHARED:-} ]] || fail "There are no shared cases."
  echo "$1: passed the small case and $count shared ones"
}

# A program must get these from the SDK, and must not need a stand-in.
check_loaded() {
  if ldd "$1" | grep -E 'lib(paddle|protobuf|hwy|glog|gflags|unwind)' | grep -vF "$sdk/" ||
    ldd "$1" | grep -E 'lib(mklml|iomp5|phi|common)|stand-in'; then
    fail "$1 loads that from outside the SDK, or should not need it."
  fi
}

# The hosts' CMake has copied the stand-in to $work/system.
check_mkl_is_not_shadowed() {
  [[ -L $work/system/libmklml_intel.so ]] || fail "The host did not copy MKL."
  mkdir "$work/real"
  echo 'int Real(void) { return 0; }' | cc -xc -shared -fPIC - -o "$work/real/libmklml_intel.so"
  echo 'int Real(void); int main(void) { return Real(); }' |
    cc -xc - -L"$work/system" -L"$work/real" -lmklml_intel -o "$work/mkl_user"
  LD_LIBRARY_PATH=$work/system:$work/real "$work/mkl_user" || fail "The stand-in shadows a real MKL."

  PADDLE_OPS_SYSTEM_LIB=$work/real "${write_sdk[@]}" "$work/beside_real" &>/dev/null
  cp -r "$work/beside_real/third_party/install/mklml/lib/libmklml_intel.so" "$work/real" 2>/dev/null || true
  LD_LIBRARY_PATH=$work/real "$work/mkl_user" || fail "The stand-in replaces a real MKL."
  echo "MKL's stand-in: neither shadows nor replaces a real one"
}

check_cmake() {
  local static mkl
  # One folder serves the four ways, so that the host is compiled only twice.
  for mkl in ON OFF; do
    for static in ON OFF; do
      cmake -S "$root/tests/sdk" -B "$work/host" -G 'Unix Makefiles' -DPADDLE_LIB="$sdk" \
        -DWITH_STATIC_LIB=$static -DWITH_MKL=$mkl -DSYSTEM_LIB="$work/system" >/dev/null
      make -s -C "$work/host" >/dev/null
      check_loaded "$work/host/host"
      run_cases "C++, WITH_STATIC_LIB=$static WITH_MKL=$mkl" "$work/host/host"
    done
  done
  check_mkl_is_not_shadowed
  local message
  message=$(echo '#include "paddle/extension.h"' | c++ -xc++ -fsyntax-only -I"$sdk/paddle/include" - 2>&1) &&
    fail "paddle/extension.h compiles."
  [[ $message == *adding-an-operator.md* ]] || fail "paddle/extension.h does not say what to do: $message"
}

check_c() {
  local header declared exported
  for header in "$sdk"/paddle/include/pd_*.h; do
    cc -xc -std=c99 -Wall -Wextra -Wpedantic -Wstrict-prototypes -Werror -fsyntax-only "$header"
  done
  declared=$(cc -E "$sdk/paddle/include/pd_inference_api.h" | grep -oE 'PD_\w+\(' | tr -d '(' | sort)
  exported=$(nm -D --defined-only "$lib/libpaddle_inference_c.so" | cut -c20- | sort)
  diff <(echo "$declared") <(echo "$exported") || fail "The headers and the library's exports differ."
  echo "libpaddle_inference_c.so: exports its $(wc -l <<<"$exported") functions and nothing else"

  cc -std=c99 -Wall -Wextra -Werror "$root/tests/sdk/foreign_host.c" -ldl -lm -o "$work/foreign_host"
  # A binding's user copies only this file.
  mkdir "$work/alone"
  cp "$lib/libpaddle_inference_c.so" "$work/alone"
  run_cases "C, with one file" "$work/foreign_host" "$work/alone/libpaddle_inference_c.so"
  run_cases "C, with libpaddle_inference.so" "$work/foreign_host" "$lib/libpaddle_inference.so"
  run_cases "C, with both" "$work/foreign_host" "$lib/libpaddle_inference.so" "$work/alone/libpaddle_inference_c.so"
}

check_go() {
  "$root/tools/setup.sh" go
  CGO_ENABLED=1 CGO_CFLAGS="-I$sdk/paddle/include" CGO_LDFLAGS="-L$lib -Wl,-rpath,$lib" \
    env -C "$root/tests/sdk/go_host" go build -buildvcs=false -o "$work/go_host"
  check_loaded "$work/go_host"
  run_cases Go "$work/go_host"
}

for check in "$@"; do
  [[ $check == @(cmake|c|go) ]] || fail "usage: tools/check_sdk.sh [--target=linux-x86_64|system] [cmake] [c] [go]"
done
"$root/tools/setup.sh" package
mkdir "$work/system"
PADDLE_OPS_SYSTEM_LIB=$work/system "${write_sdk[@]}" "$work/first"
mv "$work/first" "$sdk"
python3 "$root/tools/package_case.py" "$work/small"
for check in "$@"; do "check_$check"; done

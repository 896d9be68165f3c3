#!/usr/bin/env bash
# Usage: tools/sdk.sh [--target=linux-x86_64|linux-aarch64|system] DIR
# Writes an SDK with the layout of Paddle Inference's. See docs/paddle-inference.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# The folder into which PaddleOCR's CMake copies libmklml_intel.so.
system_folder=${PADDLE_OPS_SYSTEM_LIB:-/usr/lib}

fail() {
  echo "$*" >&2
  exit 1
}

target=""
if [[ ${1:-} == --target=* ]]; then
  target=${1#*=}
  shift
fi
[[ $# == 1 && $1 != -* && -n $1 && $target == @(|linux-x86_64|linux-aarch64|system) ]] ||
  fail "usage: tools/sdk.sh [--target=linux-x86_64|linux-aarch64|system] DIR"
sdk=$(realpath -m "$1")
lib=$sdk/paddle/lib
third=$sdk/third_party/install
[[ ! -e $sdk || -z $(ls -A "$sdk") ]] || grep -qs '^paddle-ops ' "$sdk/version.txt" ||
  fail "$sdk is neither empty nor an SDK that this script wrote."

# Copies a library to paddle/lib under its soname, and has it look there for the others.
add_shared() {
  local name
  name=$(patchelf --print-soname "$1")
  name=${name:-$(basename "$1")}
  [[ ! -e $lib/$name ]] || return 0
  "$strip" --strip-unneeded -o "$lib/$name" "$1"
  [[ $(patchelf --print-rpath "$lib/$name") == '$ORIGIN' ]] || patchelf --set-rpath '$ORIGIN' "$lib/$name"
}

# Hosts name these libraries but call nothing in them. None may be loaded in place of a real one. So a
# shared one is a linker script, which no program comes to need, behind a relative link, which leads
# nowhere once `cp -r` has put it in another folder.
add_stand_ins() {
  local path
  for path in "$third"/{xxhash/lib/libxxhash.a,cryptopp/lib/libcryptopp.a,openblas/lib/libopenblas.a}; do
    mkdir -p "$(dirname "$path")"
    printf '!<arch>\n' >"$path"
  done
  echo '/* paddle-ops needs nothing of the library that this stands in for. */' >"$third/paddle-ops-stand-in.ld"
  mkdir -p "$third/mklml/lib"
  for path in "$lib"/{libphi.so,libcommon.so} "$third"/mklml/lib/{libmklml_intel.so,libiomp5.so}; do
    ln -sr "$third/paddle-ops-stand-in.ld" "$path"
  done
  # `cp -r` would replace a real one, unless that is the very file that the link leads to.
  if [[ -f $system_folder/libmklml_intel.so ]]; then
    ln -sf "$system_folder/libmklml_intel.so" "$third/mklml/lib/libmklml_intel.so"
    echo "The SDK links to $system_folder/libmklml_intel.so, so that no host's CMake replaces it." >&2
  fi
}

if [[ -z $target && $(uname -m) == x86_64 ]] && command -v micromamba >/dev/null && command -v apt-get >/dev/null; then
  target=linux-x86_64
elif [[ -z $target ]]; then
  target=system
  echo "This SDK will need a system as new as this one. For one that does not, see docs/systems.md." >&2
fi
"$root/tools/setup.sh" sdk
if [[ $target == system ]]; then
  source "$root/tools/sdk/system.sh"
else
  source "$root/tools/sdk/portable.sh"
fi
build_libraries

rm -rf "$sdk/paddle" "$sdk/third_party" "$sdk/licenses"
mkdir -p "$lib" "$third"
echo "paddle-ops $(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$built/CMakeCache.txt")" >"$sdk/version.txt"
install -Dm644 "$root/LICENSE" "$sdk/licenses/paddle-ops"
cp -r "$root/framework/api/paddle_infer/paddle/include" "$sdk/paddle/include"

for name in paddle_ops paddle_inference paddle_inference_c; do add_shared "$built/lib/lib$name.so"; done
add_other_libraries
ln -s libpaddle_inference.a "$lib/libpaddle_inference_c.a"
add_stand_ins

#!/usr/bin/env bash
# Usage: tools/sdk.sh DIR
# Writes an SDK with the layout of Paddle Inference's. See docs/paddle-inference.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
built=$root/build/lib
# The folder into which PaddleOCR's CMake copies libmklml_intel.so.
system_folder=${PADDLE_OPS_SYSTEM_LIB:-/usr/lib}

fail() {
  echo "$*" >&2
  exit 1
}

[[ $# == 1 && $1 != -* && -n $1 ]] || fail "usage: tools/sdk.sh DIR"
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
  strip --strip-unneeded -o "$lib/$name" "$1"
  patchelf --set-rpath '$ORIGIN' "$lib/$name"
}

# The same for a library of the system's, with its licence.
add_foreign() {
  local package
  add_shared "$1"
  package=$(dpkg-query --search "*/$(basename "$(realpath "$1")")" 2>/dev/null | sed -n '1s/:.*//p') || true
  [[ -z $package ]] || install -Dm644 "/usr/share/doc/$package/copyright" "$sdk/licenses/$package" 2>/dev/null ||
    echo "The licence of $1 was not found." >&2
}

# Adds all that a library needs, but for what every system has, often in a newer release.
add_needed() {
  local name path
  while read -r name _ path _; do
    case $name in
      libc.so* | libm.so* | libdl.so* | librt.so* | libpthread.so* | libstdc++.so* | libgcc_s.so*) ;;
      libz.so* | liblzma.so* | libpaddle_ops.so*) ;;
      *) add_foreign "$path" ;;
    esac
  done < <(ldd "$1" | grep '=> /')
}

# Lets a host use the library NAME, and include FOLDER/..., from third_party/install/NAME.
add_package() {
  local name=$1 folder=$2 library headers file
  library=$(c++ -print-file-name="lib$name.so")
  [[ -e $library ]] || library=/usr/local/lib/lib$name.so
  headers=/usr/include/$folder
  [[ -e $headers ]] || headers=/usr/local/include/$folder
  add_foreign "$library"
  add_needed "$library"
  mkdir -p "$third/$name/lib" "$(dirname "$third/$name/include/$folder")"
  cp -rL "$headers" "$third/$name/include/$folder"
  ln -sr "$lib/$(patchelf --print-soname "$library")" "$third/$name/lib/lib$name.so"
  # A host's run path may lead here first, and the library then looks here for the others.
  for file in $(patchelf --print-soname "$library") $(patchelf --print-needed "$library"); do
    [[ ! -e $lib/$file ]] || ln -sr "$lib/$file" "$third/$name/lib/$file"
  done
}

# The static library also needs Highway, which no host's CMake names. All of them name protobuf.
add_highway_to_protobuf() {
  local folder=$third/protobuf/lib highway
  highway=$(cd "$lib" && compgen -G 'libhwy.so*') || return 0
  ln -sr "$lib/$highway" "$folder/$highway"
  rm "$folder/libprotobuf.so"
  echo "INPUT($(cd "$folder" && echo libprotobuf.so.*) $highway)" >"$folder/libprotobuf.so"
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

"$root/tools/setup.sh" sdk
"$root/tools/build.sh" build product
cmake --build "$root/build" --target sdk --parallel "$(nproc)" -- --quiet |
  { grep -v '^ninja: no work to do' >&2 || true; }

rm -rf "$sdk/paddle" "$sdk/third_party" "$sdk/licenses"
mkdir -p "$lib" "$third"
echo "paddle-ops $(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$root/build/CMakeCache.txt")" >"$sdk/version.txt"
install -Dm644 "$root/LICENSE" "$sdk/licenses/paddle-ops"
cp -r "$root/framework/api/paddle_infer/paddle/include" "$sdk/paddle/include"

for name in paddle_ops paddle_inference paddle_inference_c; do add_shared "$built/lib$name.so"; done
[[ ! -e $built/libpaddle_ops_cuda.so ]] || add_shared "$built/libpaddle_ops_cuda.so"
add_needed "$built/libpaddle_ops.so"
cp "$built/libpaddle_inference.a" "$lib"
ln -s libpaddle_inference.a "$lib/libpaddle_inference_c.a"

add_package glog glog
add_package gflags gflags
add_package protobuf google/protobuf
add_highway_to_protobuf
add_stand_ins

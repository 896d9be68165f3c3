#!/usr/bin/env bash
# Usage: tools/targets/prepare.sh linux-x86_64|linux-aarch64|windows-x86_64
# Prints a folder of the cache that has the target's toolchain.cmake, and the libraries that we need,
# static and position-independent. They are built from the distribution's source packages, so that
# protobuf is of the same release as the system's protoc.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
target=${1:-}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/paddle-ops/targets
prefix=$cache/$target
exec 3>&1 >&2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "$*"
  exit 1
}

quietly() {
  "$@" &>"$work/log" || fail "$(tail -n 40 "$work/log")"
}

# Takes conda-forge's name for the platform, and a release of GCC.
add_linux_compiler() {
  "$root/tools/setup.sh" lld
  [[ ! -e $prefix/runtime/libstdc++.so ]] || return 0
  [[ $(uname -m) == x86_64 ]] || fail "The compiler for $target runs on x86-64."
  command -v micromamba >/dev/null || fail "Install micromamba, which fetches the compiler for $target."
  echo "Installing the compiler for $target"
  quietly micromamba create --yes --prefix "$prefix/compiler" --override-channels --channel conda-forge \
    "gxx_impl_$1=$2" "sysroot_$1=2.28"
  local compiler=$prefix/compiler/bin/${target#linux-}-conda-linux-gnu-g++
  # This file would put the compiler's own folder in every run path.
  local specs
  specs=$("$compiler" -print-file-name=specs)
  [[ ! -f $specs ]] || sed -i -E 's/-rpath [^ }]+//' "$specs"
  "$root/tools/targets/old_runtime.sh" "$compiler" "$prefix/runtime"
}

# Unpacks a source package as $cache/sources/NAME. The system's own lists of packages stay as they are.
fetch() {
  [[ ! -e $cache/sources/$1 ]] || return 0
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/lists" -o "APT::Sandbox::User=$(id -un)")
  if [[ ! -e $work/lists ]]; then
    mkdir -p "$work/lists/partial" "$cache/sources"
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
      grep -E " $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)(-updates|-security)? " | sort -u >"$work/sources.list"
    quietly "${apt[@]}" update
  fi
  mkdir "$work/source-$1"
  quietly env -C "$work/source-$1" "${apt[@]}" source "$1"
  mv "$work/source-$1"/*/ "$cache/sources/$1"
}

# Takes a source package, a target to build, and options for CMake.
build() {
  echo "Building $1 for $target"
  fetch "$1"
  quietly cmake -S "$cache/sources/$1" -B "$work/$1" -G Ninja --toolchain "$prefix/toolchain.cmake" \
    -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_CXX_FLAGS_MINSIZEREL='-Os -DNDEBUG -ffunction-sections -fdata-sections' \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DCMAKE_CXX_VISIBILITY_PRESET=hidden -DCMAKE_POLICY_DEFAULT_CMP0063=NEW -DBUILD_SHARED_LIBS=OFF \
    -DBUILD_TESTING=OFF "${@:3}"
  quietly cmake --build "$work/$1" --target "$2" --parallel "$(nproc)"
}

add_protobuf() {
  # Installing would also build the lite library, which is a part of this one.
  build protobuf libprotobuf -Dprotobuf_{BUILD_TESTS,BUILD_PROTOC_BINARIES,WITH_ZLIB}=OFF
  cp "$work/protobuf/libprotobuf.a" "$prefix/lib"
  env -C "$cache/sources/protobuf/src" find google \( -name '*.h' -o -name '*.inc' \) \
    -exec cp --parents -t "$prefix/include" {} +
}

add_highway() {
  build highway install -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
  install -D -m644 -t "$prefix/include/hwy/contrib/math" "$cache/sources/highway/hwy/contrib/math/math-inl.h"
}

add_gflags() { build gflags install -DREGISTER_INSTALL_PREFIX=OFF -DGFLAGS_NAMESPACE='google;gflags'; }
add_google-glog() { build google-glog install -DWITH_{GTEST,UNWIND,SYMBOLIZE,PKGCONFIG}=OFF; }
add_googletest() { build googletest install; }

# These are only headers, which are the same for every target.
add_headers() {
  mkdir -p "$prefix"/{include,lib,share/eigen3,share/cmake}
  ln -sf /usr/include/{eigen3,nlohmann} "$prefix/include"
  cp -r /usr/share/eigen3/cmake "$prefix/share/eigen3"
  cp -r /usr/share/cmake/nlohmann_json "$prefix/share/cmake"
}

libraries=(protobuf highway gflags google-glog)
"$root/tools/setup.sh" package
case $target in
  # The kernels are tuned for GCC 12, which conda-forge no longer has for aarch64.
  linux-x86_64) add_linux_compiler linux-64 12 ;;
  linux-aarch64) add_linux_compiler linux-aarch64 14 ;;
  windows-x86_64)
    "$root/tools/setup.sh" mingw
    libraries+=(googletest)
    ;;
  *) fail "usage: tools/targets/prepare.sh linux-x86_64|linux-aarch64|windows-x86_64" ;;
esac
install -D -C -m644 "$root/cmake/targets/${target%-*}.cmake" "$prefix/toolchain.cmake"
[[ -e $prefix/share/cmake/nlohmann_json ]] || add_headers
for name in "${libraries[@]}"; do
  # The licence comes last, so it also says that the library is complete.
  [[ ! -e $prefix/licenses/$name ]] || continue
  "add_$name"
  install -D -m644 "$cache/sources/$name/debian/copyright" "$prefix/licenses/$name"
done
echo "$prefix" >&3

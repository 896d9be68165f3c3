#!/usr/bin/env bash
# Usage: tools/check_archive.sh [linux-x86_64] [linux-aarch64]
# Checks what the archive and the SDK need of a system, and runs the shared cases through both on
# glibc 2.28. See docs/systems.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
shared=$root/../shared
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(($# > 0)) || set -- linux-x86_64 linux-aarch64

fail() {
  echo "$*" >&2
  exit 1
}

check_needs() {
  local file name newest versions=""
  while read -r file; do
    [[ $(file --brief "$file") == ELF* ]] || continue
    ! readelf -d "$file" | grep NEEDED |
      grep -Ev '\[(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|paddle_ops)\.so|ld-linux)' || fail "$file needs that."
    ! readelf -d "$file" | grep -E 'R(UN)?PATH.*(\[|:)/' || fail "$file looks in a folder of its builder's."
    ! nm -DC "$file" | grep -E ' (google|gflags|hwy)::' || fail "$file shares those symbols."
    versions+=$(readelf --version-info "$file" | grep -oE '(GLIBC|GLIBCXX|CXXABI|GCC)_[0-9.]+')$'\n'
  done < <(find "$@" -type f)
  for name in GLIBC_2.28 GLIBCXX_3.4.25 CXXABI_1.3.11 GCC_7.0.0; do
    newest=$(grep "^${name%_*}_" <<<"$versions" | sort -V | tail -n 1)
    echo "The newest ${name%_*} that is needed: ${newest#*_}"
    printf '%s\n' "$newest" "$name" | sort -VC || fail "That is past ${name#*_}."
  done
}

# The arguments are a title, and a command that takes a program, parameters and a case.
run_host() {
  local folder model count=0
  for folder in "$shared"/cases/*/*/; do
    model=$shared/models/$(basename "$(dirname "$folder")")
    "${@:2}" "$model"/*.pdmodel "$model"/*.pdiparams "$folder" || fail "$1: $folder failed"
    count=$((count + 1))
  done
  echo "$1 passed $count shared cases"
}

# Sets the compiler of hosts, and the command that runs a program on the oldest system to be had.
choose_system() {
  local compiler
  compiler=$("$root/tools/targets/prepare.sh" "$1")/compiler
  triple=${1#linux-}-conda-linux-gnu
  if [[ $1 == linux-x86_64 ]]; then
    compiler=${compiler%/*}/gcc-8
    [[ -e $compiler/bin/$triple-g++ ]] || micromamba create --yes --quiet --prefix "$compiler" \
      --override-channels --channel conda-forge {gxx_impl_linux-64,libstdcxx-ng,libgcc-ng}=8.5 sysroot_linux-64=2.28
    launch=("$compiler/$triple/sysroot/lib64/ld-linux-x86-64.so.2" --inhibit-cache
      --library-path "$compiler/$triple/sysroot/lib64:$compiler/lib")
  else
    "$root/tools/setup.sh" qemu
    launch=(qemu-aarch64 -L "$compiler/$triple/sysroot"
      -E "LD_LIBRARY_PATH=$(dirname "$("$compiler/bin/$triple-g++" -print-file-name=libstdc++.so.6)")")
  fi
  cxx=$compiler/bin/$triple-g++
}

check() {
  local unpacked=$work/$1/archive sdk=$work/$1/sdk size library
  local lib=$sdk/paddle/lib third=$sdk/third_party/install
  mkdir -p "$unpacked"
  "$root/tools/archive.sh" "$1" >"$work/path"
  tar -xf "$(<"$work/path")" -C "$unpacked" --strip-components=1
  "$root/tools/sdk.sh" --target="$1" "$sdk"
  check_needs "$unpacked" "$sdk"
  ! nm -C --extern-only "$lib/libpaddle_inference.a" | grep -E ' (google|hwy)::' ||
    fail "The static library shares those symbols."

  choose_system "$1"
  python3 "$root/tools/targets/run_cases.py" "$shared" "${launch[@]}" "$unpacked/bin/paddle-ops"
  "${cxx%++}cc" -std=c99 "$root/tests/sdk/foreign_host.c" -ldl -lm -o "$work/foreign_host"
  cp "$lib/libpaddle_inference_c.so" "$work"
  run_host "A C host of one file" "${launch[@]}" "$work/foreign_host" "$work/libpaddle_inference_c.so"
  for library in libpaddle_inference.{so,a}; do
    "$cxx" -std=c++11 "$root/tests/sdk/host.cc" -I"$sdk/paddle/include" -I"$third"/{glog,gflags,protobuf}/include \
      "$lib/$library" -L"$third"/{glog,gflags,protobuf}/lib -l{glog,gflags,protobuf,dl} -pthread \
      -Wl,-rpath,"$lib" -o "$work/host"
    run_host "A host of $library from GCC $("$cxx" -dumpversion)" "${launch[@]}" "$work/host"
  done

  size=$(stat -Lc %s "$unpacked/lib/libpaddle_ops.so")
  echo "libpaddle_ops.so, stripped: $size bytes"
  ((size <= 8000000)) || fail "That is past 8 MB."
}

for target in "$@"; do
  [[ $target == linux-@(x86_64|aarch64) ]] || fail "usage: tools/check_archive.sh [linux-x86_64] [linux-aarch64]"
done
[[ -e $shared/cases ]] || fail "This check needs the cases in ../shared."
for target in "$@"; do
  echo "== $target"
  check "$target"
done

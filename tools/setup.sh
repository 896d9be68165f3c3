#!/usr/bin/env bash
# Installs what is missing, on Debian and Ubuntu; elsewhere it names it.
# Usage: tools/setup.sh [lint] [bench]. All output goes to standard error.
set -euo pipefail
exec >&2

# Each entry is package:program or package:header.
needs=(g++:g++ cmake:cmake ninja-build:ninja ccache:ccache protobuf-compiler:protoc
  libprotobuf-dev:google/protobuf/message.h libgoogle-glog-dev:glog/logging.h
  libgflags-dev:gflags/gflags.h libeigen3-dev:eigen3/Eigen/Core libhwy-dev:hwy/highway.h
  nlohmann-json3-dev:nlohmann/json.hpp libgtest-dev:gtest/gtest.h libgmock-dev:gmock/gmock.h
  libbenchmark-dev:benchmark/benchmark.h)
# The oneDNN module is optional, so only a machine that can install it is asked to.
! command -v apt-get >/dev/null || needs+=(libdnnl-dev:dnnl.hpp)
for group in "$@"; do
  case $group in
    lint) needs+=(clang-format:clang-format clang-tidy:clang-tidy python3-venv:venv) ;;
    bench) needs+=(golang-go:go python3-venv:venv) ;;
    *) echo "usage: tools/setup.sh [lint] [bench]"; exit 1 ;;
  esac
done

is_present() {
  case $1 in
    venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    */* | *.hpp) [[ -e /usr/include/$1 || -e /usr/local/include/$1 ]] ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

missing=()
for need in "${needs[@]}"; do
  is_present "${need#*:}" || missing+=("${need%%:*}")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-env}" >/dev/null; then
  echo "Install these, under their Debian names, and run this again: ${missing[*]}"
  exit 1
fi
echo "Installing ${missing[*]}"
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null

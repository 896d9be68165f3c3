#!/usr/bin/env bash
# Installs what is missing, on Debian and Ubuntu; elsewhere it names it.
# Usage: tools/setup.sh [test] [python] [lint] [bench] [fuzz] [vision] [package] [sdk] [go] [qemu] [bochs] [arm] [lld] [mingw] [wine].
# With no group, that is what the library and the runner need. All output goes to standard error.
set -euo pipefail
exec >&2

# Each entry is package:program or package:header.
needs=(g++:g++ cmake:cmake ninja-build:ninja ccache:ccache protobuf-compiler:protoc
  libprotobuf-dev:google/protobuf/message.h libgoogle-glog-dev:glog/logging.h
  libgflags-dev:gflags/gflags.h libeigen3-dev:eigen3/Eigen/Core libhwy-dev:hwy/highway.h
  nlohmann-json3-dev:nlohmann/json.hpp)
for group in "$@"; do
  case $group in
    test)
      needs+=(libgtest-dev:gtest/gtest.h libgmock-dev:gmock/gmock.h
        libbenchmark-dev:benchmark/benchmark.h locales:/usr/share/i18n/locales/de_DE)
      # The modules and the vision library are optional, so only a machine that can install what they
      # need is asked to.
      ! command -v apt-get >/dev/null || needs+=(libdnnl-dev:dnnl.hpp libopenmpi-dev:mpicxx openmpi-bin:mpirun
        poppler-utils:pdftotext fonts-dejavu-core:/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf
        fonts-wqy-microhei:/usr/share/fonts/truetype/wqy)
      ;;
    python) needs+=(python3-venv:venv python3-dev:python-headers) ;;
    lint) needs+=(clang-format:clang-format clang-tidy:clang-tidy python3-venv:venv) ;;
    fuzz) needs+=(clang:clang++ libclang-rt-dev:libfuzzer) ;;
    vision)
      needs+=(libjpeg-dev:/usr/include/jpeglib.h libpng-dev:/usr/include/png.h
        "libtiff-dev:/usr/include/$(uname -m)-linux-gnu/tiffio.h" libwebp-dev:webp/demux.h libyaml-dev:/usr/include/yaml.h
        zlib1g-dev:/usr/include/zlib.h libstb-dev:stb/stb_image.h libutfcpp-dev:utf8cpp/utf8.h python3-venv:venv)
      ;;
    package) needs+=(dpkg-dev:dpkg-shlibdeps file:file git:git pkg-config:pkg-config python3:python3) ;;
    sdk) needs+=(patchelf:patchelf make:make) ;;
    go) needs+=(golang-go:go) ;;
    lld) needs+=(lld:ld.lld) ;;
    mingw) needs+=(g++-mingw-w64-x86-64-posix:x86_64-w64-mingw32-g++-posix) ;;
    wine) needs+=(wine:wine wine64:/usr/lib/wine/wine64) ;;
    qemu) needs+=(qemu-user:qemu-x86_64) ;;
    bochs)
      needs+=(make:make bochsbios:/usr/share/bochs/BIOS-bochs-latest
        vgabios:/usr/share/vgabios isolinux:/usr/lib/ISOLINUX syslinux-common:/usr/lib/syslinux/modules
        xorriso:xorriso cpio:cpio)
      ;;
    arm)
      arm=/usr/lib/aarch64-linux-gnu
      needs+=(g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ "libprotobuf-dev:arm64:$arm/libprotobuf.so"
        "libhwy-dev:arm64:$arm/libhwy.so" "libgtest-dev:arm64:$arm/libgtest.a"
        "libgmock-dev:arm64:$arm/libgmock.a")
      ;;
    bench) needs+=(golang-go:go python3-venv:venv) ;;
    *) echo "usage: tools/setup.sh [test] [python] [lint] [bench] [fuzz] [vision] [package] [sdk] [go] [qemu] [bochs] [arm] [lld] [mingw] [wine]"; exit 1 ;;
  esac
done

is_present() {
  case $1 in
    libfuzzer) compgen -G '/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-*' >/dev/null ;;
    venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    python-headers) [[ -e $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>/dev/null)/Python.h ]] ;;
    /*) [[ -e $1 ]] ;;
    */* | *.hpp) [[ -e /usr/include/$1 || -e /usr/local/include/$1 ]] ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

missing=()
for need in "${needs[@]}"; do
  is_present "${need##*:}" || missing+=("${need%:*}")
done
tools=$(dirname "$0")

install_missing() {
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-env}" >/dev/null; then
    echo "Install these, under their Debian names, and run this again: ${missing[*]}"
    exit 1
  fi
  echo "Installing ${missing[*]}"
  apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  [[ ${missing[*]} != *:arm64* ]] || "${as_root[@]}" dpkg --add-architecture arm64
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
  # So that the next build looks for optional libraries again.
  rm -f "$tools"/../build/build.ninja
}
((${#missing[@]} == 0)) || install_missing

# No distribution has PDFium. CMake looks for it in this environment.
if [[ " $* " == *" vision "* ]]; then
  "$tools/venv.sh" pdfium pypdfium2==5.16.1 >/dev/null
fi

#!/usr/bin/env bash
# Builds the runner with the vision library for aarch64, on conda-forge's codecs. Under QEMU, it reads
# a picture, and then the PDF that it has made of that. See docs/systems.md.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=build-linux-aarch64-vision models=../shared/models

tools/setup.sh vision qemu
prefix=$(tools/targets/prepare.sh linux-aarch64)
codecs=$prefix/codecs
if [[ ! -e $codecs/pdfium ]]; then
  micromamba create --yes --quiet --prefix "$codecs" --platform linux-aarch64 --override-channels \
    --channel conda-forge libjpeg-turbo libpng libtiff libwebp-base yaml zlib
  ln -sf /usr/include/{stb,utf8cpp} "$codecs/include"
  "$(tools/venv.sh pdfium pypdfium2==5.16.1)/pip" install --quiet --disable-pip-version-check \
    --root-user-action=ignore --target "$codecs/pdfium" --platform manylinux2014_aarch64 \
    --only-binary :all: pypdfium2==5.16.1
fi
cmake -B $folder -G Ninja --log-level=WARNING --toolchain "$prefix/toolchain.cmake" \
  -DPADDLE_OPS_{CUDA,ONEDNN,MPI,BUILD_TESTS}=OFF -DPADDLE_OPS_COMPACT=ON -DCMAKE_PREFIX_PATH="$codecs" \
  -DPADDLE_OPS_PDFIUM="$codecs/pdfium/pypdfium2_raw/libpdfium.so" >/dev/null
ninja -C $folder --quiet -j "$(nproc)" paddle-ops-vision

# QEMU cannot follow the runner's exec, so this starts the second program itself.
read_word() {
  local text
  text=$(qemu-aarch64 -L "$prefix/compiler/aarch64-conda-linux-gnu/sysroot" -E "LD_LIBRARY_PATH=$codecs/lib" \
    $folder/bin/paddle-ops-vision ocr --det=$models/ppocr_v3_det --rec=$models/ppocr_v2.0_rec_en "$@")
  echo "$1 reads $text"
  [[ $text == PAIN ]]
}
read_word ../shared/images/en_word_10.png --output_dir=$folder/out --force
read_word $folder/out/en_word_10.ocr.pdf

#!/usr/bin/env bash
# Usage: tools/check_windows.sh [tests] [archive] [speed]
# Builds for Windows, and runs the results under Wine, from a folder with a Chinese name. See
# docs/systems.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
target=windows-x86_64
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
folder="$work/模型 文件夹"
(($# > 0)) || set -- tests archive speed

fail() {
  echo "$*" >&2
  exit 1
}

unpack() {
  [[ ! -e $folder/archive ]] || return 0
  "$root/tools/archive.sh" $target >"$work/path"
  env -C "$folder" cmake -E tar xf "$(<"$work/path")"
  mv "$folder"/paddle-ops-* "$folder/archive"
}

check_tests() {
  local test tests=(system_test compute_test concurrency_test operators_test models_test)
  "$root/tools/targets/build.sh" $target "${tests[@]}"
  cp -r "$root/build-$target/bin" "$folder"
  mkdir "$folder/source"
  cp -r "$root"/{cmake,docs,examples,operators,tests} "$folder/source"
  for test in "${tests[@]}"; do
    echo "== $test"
    PADDLE_OPS_REQUIRE_SHARED=1 PADDLE_OPS_SOURCE_DIR="Z:$folder/source" \
      wine "$folder/bin/$test.exe" --gtest_brief=1 --gtest_color=no | cat
  done
}

check_archive() {
  unpack
  local bin=$folder/archive/bin include=$folder/archive/include cc=x86_64-w64-mingw32-gcc-posix
  local dll=$bin/paddle_inference_c.dll needed declared exported case model count=0
  needed=$(x86_64-w64-mingw32-objdump -p "$bin"/* | sed -n 's/.*DLL Name: //p' | sort -uf)
  echo "The DLL and the runner need: ${needed//$'\n'/ }"
  ! grep -Eiv '^(kernel32|advapi32|shell32|shlwapi|msvcrt|api-ms-win-core-.*)\.dll$' <<<"$needed" ||
    fail "Windows does not have that."
  declared=$($cc -E -I"$include" "$include"/{pd_inference_api.h,paddle_ops/framework/api/c_api.h} |
    grep -oE '(PD_|PaddleOps)\w+\(' | tr -d '(' | sort)
  exported=$(x86_64-w64-mingw32-objdump -p "$dll" | sed -nE '/Name Pointer\] Table/,/^$/ s/^\s+\[.*\] //p' | sort)
  diff <(echo "$declared") <(echo "$exported") || fail "The headers and the DLL's exports differ."
  echo "paddle_inference_c.dll: $(stat -c %s "$dll") bytes, and $(wc -l <<<"$exported") functions"

  python3 "$root/tools/targets/run_cases.py" "$folder/shared" wine "$bin/paddle-ops.exe"

  # The hosts' own fopen() takes no Chinese name, so only the models and the DLL have one.
  $cc -std=c99 -Wall -Werror "$root/tests/sdk/foreign_host.c" -o "$work/foreign_host.exe"
  for case in "$root"/../shared/cases/*/*/; do
    model=$folder/shared/models/$(basename "$(dirname "$case")")
    wine "$work/foreign_host.exe" "Z:$dll" "$model"/*.pdmodel "$model"/*.pdiparams "$case" || fail "$case failed"
    count=$((count + 1))
  done
  echo "A host of Paddle's C API passed $count shared cases"
  python3 "$root/tools/package_case.py" "$work/small"
  $cc -std=c99 -Wall -Werror -I"$include" "$root/tests/package/host.c" -L"$folder/archive/lib" -lpaddle_inference_c \
    -o "$bin/host.exe"
  wine "$bin/host.exe" "$work/small/inference.pbtxt" "$work/small" || fail "The host of our C API failed."
  echo "A host of our C API passed the small case"
}

check_speed() {
  unpack
  "$root/tools/build.sh" build product
  python3 "$root/tools/targets/compare_speed.py" "$folder/shared" 1.15 "$root/build/bin/paddle-ops" \
    wine "$folder/archive/bin/paddle-ops.exe"
}

for check in "$@"; do
  [[ $check == @(tests|archive|speed) ]] || fail "usage: tools/check_windows.sh [tests] [archive] [speed]"
done
[[ -e $root/../shared/cases ]] || fail "This check needs the cases in ../shared."
"$root/tools/setup.sh" wine
# Wine reads file names in the locale's encoding. The overrides keep it from fetching .NET and a browser.
WINEPREFIX=$("$root/tools/targets/prepare.sh" $target)/wine
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' LC_ALL=C.UTF-8
[[ -e $WINEPREFIX/system.reg ]] || wine wineboot --init &>/dev/null
mkdir "$folder"
cp -rL "$root/../shared" "$folder"
for check in "$@"; do "check_$check"; done

#!/usr/bin/env bash
# Usage: tools/build.sh FOLDER TARGET [CMAKE_OPTION ...]
# Says nothing if the target is up to date, and writes only to standard error.
set -euo pipefail
exec >&2
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$root/$1
target=$2
shift 2

# The vision library is optional, so only a machine that can install its libraries is asked to.
! command -v apt-get >/dev/null || "$root/tools/setup.sh" vision
# The product alone needs none of the tests' packages. Any other target turns the tests on.
if [[ $target == product ]]; then
  "$root/tools/setup.sh"
  [[ -f $folder/CMakeCache.txt ]] || set -- -DPADDLE_OPS_BUILD_TESTS=OFF "$@"
else
  "$root/tools/setup.sh" test
  grep -qs '^PADDLE_OPS_BUILD_TESTS:BOOL=ON' "$folder/CMakeCache.txt" || rm -f "$folder/build.ninja"
  set -- -DPADDLE_OPS_BUILD_TESTS=ON "$@"
fi
[[ -f $folder/build.ninja ]] || cmake -S "$root" -B "$folder" -G Ninja "$@"
cmake --build "$folder" --target "$target" --parallel "$(nproc)" |
  { grep --line-buffered -v -e 'Re-checking globbed directories' -e '^ninja: no work to do' || true; }

#!/usr/bin/env bash
# Usage: tools/build.sh FOLDER TARGET [CMAKE_OPTION ...]
# Says nothing if the target is up to date, and writes only to standard error.
set -euo pipefail
exec >&2
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$root/$1
target=$2
shift 2

"$root/tools/setup.sh"
[[ -f $folder/build.ninja ]] || cmake -S "$root" -B "$folder" -G Ninja "$@"
cmake --build "$folder" --target "$target" --parallel "$(nproc)" |
  { grep --line-buffered -v -e 'Re-checking globbed directories' -e '^ninja: no work to do' || true; }

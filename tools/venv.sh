#!/usr/bin/env bash
# Usage: tools/venv.sh NAME PACKAGE...
# Prints the bin folder of a cached virtual environment that has these packages.
set -euo pipefail
folder=${XDG_CACHE_HOME:-$HOME/.cache}/paddle-ops/venv-$1
shift

if [[ $(cat "$folder/packages" 2>/dev/null) != "$*" ]]; then
  python3 -m venv --clear "$folder" >&2
  "$folder/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
  echo "$*" >"$folder/packages"
fi
echo "$folder/bin"

#!/usr/bin/env bash
# Installs what is missing, builds, and runs `paddle-ops ARGS`, or else the bundled example.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/tools/build.sh" build product
(($# > 0)) || set -- run "$root/examples/core_five.pbtxt"
exec "$root/build/bin/paddle-ops" "$@"

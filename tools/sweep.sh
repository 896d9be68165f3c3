#!/usr/bin/env bash
# Usage: tools/sweep.sh [PATTERN]. Runs Paddle's public API as three releases export it; see
# docs/coverage.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/tools/setup.sh" python
"$root/tools/build.sh" build paddle-ops
old=$("$root/tools/venv.sh" paddle-2.6.2 paddlepaddle==2.6.2 setuptools 'numpy<2')
new=$("$root/tools/venv.sh" paddle-3.3.1 paddlepaddle==3.3.1 setuptools numpy)
status=0
sweep() { "$1/python" -W ignore "$root/tools/sweep/sweep.py" "${@:2}" || status=1; }
echo "Paddle 2.6.2"
sweep "$old" "$@"
echo "Paddle 3.3.1"
sweep "$new" "$@"
echo "Paddle 3.3.1, without PIR"
FLAGS_enable_pir_api=0 sweep "$new" "$@"
exit $status

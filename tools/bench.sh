#!/usr/bin/env bash
# Usage: tools/bench.sh models|runtime [ARGS]. See docs/benchmarks.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/tools/setup.sh" bench
"$root/tools/build.sh" build product
case ${1:-} in
  models) python=$("$root/tools/venv.sh" openvino openvino numpy) ;;
  runtime)
    "$root/tools/build.sh" build runtime_benchmark
    python=$("$root/tools/venv.sh" paddle-2.6.2 paddlepaddle==2.6.2 setuptools 'numpy<2')
    ;;
  *) echo "usage: tools/bench.sh models|runtime [ARGS]" >&2; exit 1 ;;
esac
exec "$python/python" "$root/tools/bench/$1.py" "${@:2}"

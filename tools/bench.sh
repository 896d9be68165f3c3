#!/usr/bin/env bash
# Usage: tools/bench.sh models|sizes|runtime [ARGS]. See docs/performance.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if [[ ! ${1:-} =~ ^(models|sizes|runtime)$ ]]; then
  echo "usage: tools/bench.sh models|sizes|runtime [ARGS]" >&2
  exit 1
fi
"$root/tools/setup.sh" bench
"$root/tools/build.sh" build benchmarks
python=$("$root/tools/venv.sh" paddle-2.6.2 paddlepaddle==2.6.2 setuptools 'numpy<2')
if [[ $1 != runtime ]]; then
  PYTHONPATH=$root/tools/oracle "$python/python" -W ignore "$root/tools/bench/prepare.py" \
    "$root/build/benchmark_models" >&2
  python=$("$root/tools/venv.sh" peers openvino onnxruntime paddlepaddle==3.3.1 paddle2onnx \
    setuptools packaging numpy)
fi
exec "$python/python" "$root/tools/bench/$1.py" "${@:2}"

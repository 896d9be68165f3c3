#!/usr/bin/env bash
# Usage: tools/bench.sh models|zoo|sizes|runtime|training [ARGS]. See docs/performance.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if [[ ! ${1:-} =~ ^(models|zoo|sizes|runtime|training)$ ]]; then
  echo "usage: tools/bench.sh models|zoo|sizes|runtime|training [ARGS]" >&2
  exit 1
fi
"$root/tools/setup.sh" bench
"$root/tools/build.sh" build benchmarks
python=$("$root/tools/venv.sh" old-peers paddlepaddle==2.6.2 paddle2onnx==1.3.1 setuptools \
  packaging 'numpy<2')
peers() {
  "$root/tools/venv.sh" peers openvino onnxruntime paddlepaddle==3.3.1 paddle2onnx setuptools \
    packaging numpy
}
if [[ $1 == training ]]; then
  export PYTHONPATH=$root/tools/oracle
  newest=$("$root/tools/venv.sh" paddle-3.3.1 paddlepaddle==3.3.1 setuptools numpy)
  set -- "$@" --newest "$newest/python"
elif [[ $1 == zoo ]]; then
  python=$(peers)
elif [[ $1 != runtime ]]; then
  models=$root/build/benchmark_models
  [[ -e $models/ppocr_v6_small_rec/row.json ]] || "$root/tools/zoo.sh" PP-OCRv6_small_{det,rec} >&2
  PYTHONPATH=$root/tools/oracle "$python/python" -W ignore "$root/tools/bench/prepare.py" "$models" >&2
  # Paddle2ONNX 1 is right for more protobuf programs, and only 2 reads PIR.
  "$python/python" "$root/tools/bench/to_onnx.py" "$models" .pdmodel
  python=$(peers)
  "$python/python" "$root/tools/bench/to_onnx.py" "$models" .json
fi
exec "$python/python" "$root/tools/bench/$1.py" "${@:2}"

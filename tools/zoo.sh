#!/usr/bin/env bash
# Usage: tools/zoo.sh [NETWORK...]. Exports the networks of Paddle's toolkits to build/zoo, and
# compares them with Paddle; see docs/models.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/tools/setup.sh" python
"$root/tools/build.sh" build paddle-ops
# Their own requirements conflict, and most serve only training.
toolkits=$("$root/tools/venv.sh" toolkits --no-deps paddlex==3.7.2 paddledet==2.6.0 paddleseg==2.8.0 \
  paddleclas==2.6.0 paddlenlp==2.8.1 paddlespeech==1.5.0 paddlets==1.1.0)
PYTHONPATH=$root/tools/oracle:$("$toolkits/python" -c 'import site; print(site.getsitepackages()[0])')
needs=(setuptools 'opencv-python-headless<4.11' scipy scikit-learn pandas pyyaml ruamel.yaml ujson
  pydantic tqdm rich prettytable py-cpuinfo chardet filelock requests packaging six regex jinja2
  safetensors yacs typeguard==2.13.3)
old=$(PYTHONPATH='' "$root/tools/venv.sh" zoo-2.6.2 paddlepaddle==2.6.2 'numpy<1.24' "${needs[@]}")
new=$(PYTHONPATH='' "$root/tools/venv.sh" zoo-3.3.1 paddlepaddle==3.3.1 'numpy<2' "${needs[@]}")
export PYTHONPATH

status=0
check() { "$1/python" -W ignore "$root/tools/zoo/check.py" "${@:2}" || status=1; }
# The wheels of these do not export under Paddle 3.
for catalogue in detection language; do check "$old" "$catalogue" "$@"; done
for catalogue in classification documents segmentation speech time_series; do check "$new" "$catalogue" "$@"; done
exit $status

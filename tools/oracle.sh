#!/usr/bin/env bash
# Usage: tools/oracle.sh RELEASE SCRIPT [ARGS]. See docs/models.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

case ${1:-} in
  2.6.2) numpy='numpy<2' ;;
  3.3.1) numpy=numpy ;;
  *)
    echo "usage: tools/oracle.sh 2.6.2|3.3.1 SCRIPT [ARGS], with a script of tools/oracle" >&2
    exit 1
    ;;
esac
"$root/tools/setup.sh" bench
# The recorders run only Paddle.
[[ ${2:-} == record_operators || ${2:-} == record_declarations ]] ||
  "$root/tools/build.sh" build oracle_tools
[[ ${2:-} != check_quantization ]] || "$root/tools/build.sh" build ocr
python=$("$root/tools/venv.sh" "paddle-$1" "paddlepaddle==$1" setuptools "$numpy")
exec "$python/python" "$root/tools/oracle/${2:-whole_models}.py" "${@:3}"

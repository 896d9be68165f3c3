#!/usr/bin/env bash
# Usage: tools/check_wheel.sh [wheel[=PYTHON]] [git]
# Installs the package in fresh virtual environments outside the checkout, and runs its tests there,
# the shared cases among them. `wheel` takes what tools/wheel.sh wrote, and `git` the latest commit.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(($# > 0)) || set -- wheel git
unset PYTHONPATH
[[ ! -e $root/build/lib/libgap_op.so ]] || export PADDLE_OPS_GAP_PLUGIN=$root/build/lib/libgap_op.so
cd "$work"

install() { venv/bin/pip install --quiet --disable-pip-version-check "$@"; }

run_tests() {
  venv/bin/python -B -m pytest -q "$root/python/tests"
  venv/bin/paddle-ops run "$root/examples/core_five.pbtxt"
  [[ $(venv/bin/python -c 'import paddle; print(paddle.inference.get_version())') == paddle-ops* ]]
}

check_wheel() {
  for wheel in "$root"/dist/paddle_ops-*.whl; do
    echo "${wheel##*/}: $(stat -c %s "$wheel") bytes"
    (($(stat -c %s "$wheel") <= 8000000)) || { echo "That is past 8 MB." >&2; exit 1; }
  done
  "$1" -m venv --clear venv
  install pytest numpy pillow pypdfium2
  install --no-index --find-links "$root/dist" paddle-ops-dropin
  run_tests
  # NumPy 1 has no wheel for Python 3.13 or later.
  if venv/bin/python -c 'import sys; sys.exit(sys.version_info >= (3, 13))'; then
    install 'numpy<2'
    run_tests
  fi
}

check_git() {
  local url
  url=git+file://$root@$(git -C "$root" rev-parse HEAD)
  python3 -m venv --clear venv
  install pytest pillow "$url"
  install "$url#subdirectory=python/dropin"
  run_tests
}

"$root/tools/setup.sh" python package test vision
for check in "$@"; do
  case $check in
    wheel) check_wheel python3 ;;
    wheel=*) check_wheel "${check#*=}" ;;
    git) check_git ;;
    *) echo "usage: tools/check_wheel.sh [wheel[=PYTHON]] [git]" >&2; exit 1 ;;
  esac
done

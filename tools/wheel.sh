#!/usr/bin/env bash
# Usage: tools/wheel.sh [PYTHON ...]
# Writes self-contained wheels to dist/: one of paddle_ops for each Python, by default python3, and
# one of the drop-in. That of Python 3.12 also serves every later one.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(($# > 0)) || set -- python3

"$root/tools/setup.sh" python vision
repair=$("$root/tools/venv.sh" wheel auditwheel==6.8.2 patchelf==0.17.2.4)
pip_wheel=(-m pip wheel --quiet --disable-pip-version-check --no-deps)

# With the compiler and the flags of build/, ccache has most of the objects already.
export CXX=${CXX:-c++} PADDLE_OPS_WERROR=${PADDLE_OPS_WERROR:-ON}
for python in "$@"; do
  "$python" "${pip_wheel[@]}" --wheel-dir "$work" "$root"
done
rm -f "$root"/dist/paddle_ops*.whl
mkdir "$work/lib"
cc -shared -fPIC -s -Wl,-soname,libjbig.so.0 "$root/tools/no_jbig.c" -o "$work/lib/libjbig.so.0"
AUDITWHEEL_LD_LIBRARY_PATH=$work/lib PATH=$repair:$PATH auditwheel repair --wheel-dir "$root/dist" \
  "$work"/*.whl 2>"$work/log" ||
  { cat "$work/log" >&2; exit 1; }
"$1" "${pip_wheel[@]}" --wheel-dir "$root/dist" "$root/python/dropin"
ls "$root"/dist/paddle_ops*.whl

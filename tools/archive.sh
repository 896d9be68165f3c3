#!/usr/bin/env bash
# Usage: tools/archive.sh [linux-x86_64 | linux-aarch64 | windows-x86_64]
# Writes to dist/ an archive that needs nothing installed, and prints its path. See docs/systems.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
target=${1:-linux-x86_64}
built=$root/build-$target
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

prefix=$("$root/tools/targets/prepare.sh" "$target")
"$root/tools/targets/build.sh" "$target" product sdk
name=paddle-ops-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$built/CMakeCache.txt")-$target
cmake --install "$built" --prefix "$work/$name" --strip >/dev/null
cp -r "$prefix/licenses" "$work/$name/share/doc/paddle-ops"
rm -f "$work/$name/share/doc/paddle-ops/licenses/googletest"

mkdir -p "$root/dist"
if [[ $target == windows-* ]]; then
  archive=$root/dist/$name.zip
  env -C "$work" cmake -E tar cf "$archive" --format=zip "$name"
else
  # A host of the static core would have to bring the same protobuf.
  rm "$work/$name"/lib/{libpaddle_ops.a,cmake/PaddleOps/PaddleOpsStaticTargets*}
  archive=$root/dist/$name.tar.gz
  tar -czf "$archive" -C "$work" --owner=0 --group=0 "$name"
fi
echo "$archive"

# The part of tools/sdk.sh that takes the libraries of build-TARGET, which need nothing installed.

built=$root/build-$target
prefix=$("$root/tools/targets/prepare.sh" "$target")
binutils=$prefix/compiler/bin/${target#linux-}-conda-linux-gnu
strip=$binutils-strip

build_libraries() {
  "$root/tools/targets/build.sh" "$target" sdk
}

# It is one object that offers only what the shared library does, so a host may bring any protobuf.
add_static() {
  local object=$lib/paddle_inference.o
  "$binutils-ld" --relocatable --force-group-allocation -o "$object" \
    --whole-archive "$built/lib/libpaddle_inference.a" --no-whole-archive "$prefix"/lib/lib{protobuf,hwy}.a
  "$binutils-nm" -D --defined-only --format=just-symbols "$built/lib/libpaddle_inference.so" >"$lib/exports"
  "$binutils-objcopy" --keep-global-symbols="$lib/exports" "$object"
  "$strip" --strip-unneeded "$object"
  "$binutils-ar" rcsD "$lib/libpaddle_inference.a" "$object"
  rm "$object" "$lib/exports"
}

# Takes a library, and the folder of its headers.
add_package() {
  mkdir -p "$third/$1"/{lib,include}
  cp "$prefix/lib/lib$1.a" "$third/$1/lib"
  cp -r "$prefix/include/$2" "$third/$1/include"
}

# A host's libstdc++ may be older than the static libraries need. Every host names protobuf after them
# all, so that name also brings what the host's lacks.
add_runtime_to_protobuf() {
  cp "$prefix"/runtime/libstdc++_{streams,recent}.a "$third/protobuf/lib"
  echo 'INPUT(libprotobuf.a -lstdc++ libstdc++_streams.a libstdc++_recent.a)' >"$third/protobuf/lib/libprotobuf.so"
}

add_other_libraries() {
  add_static
  add_package glog glog
  add_package gflags gflags
  add_package protobuf google
  add_runtime_to_protobuf
  cp "$prefix"/licenses/* "$sdk/licenses"
}

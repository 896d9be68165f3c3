# The part of tools/sdk.sh that takes the libraries of build/, and the system's that they need.

built=$root/build
strip=strip

# As add_shared, for a library of the system's, with its licence.
add_foreign() {
  local package
  add_shared "$1"
  package=$(dpkg-query --search "*/$(basename "$(realpath "$1")")" 2>/dev/null | sed -n '1s/:.*//p') || true
  [[ -z $package ]] || install -Dm644 "/usr/share/doc/$package/copyright" "$sdk/licenses/$package" 2>/dev/null ||
    echo "The licence of $1 was not found." >&2
}

# Adds all that a library needs, but for what every system has, often in a newer release.
add_needed() {
  local name path
  while read -r name _ path _; do
    case $name in
      libc.so* | libm.so* | libdl.so* | librt.so* | libpthread.so* | libstdc++.so* | libgcc_s.so*) ;;
      libz.so* | liblzma.so* | libpaddle_ops.so*) ;;
      *) add_foreign "$path" ;;
    esac
  done < <(ldd "$1" | grep '=> /')
}

# Lets a host use the library NAME, and include FOLDER/..., from third_party/install/NAME.
add_package() {
  local name=$1 folder=$2 library headers file
  library=$(c++ -print-file-name="lib$name.so")
  [[ -e $library ]] || library=/usr/local/lib/lib$name.so
  headers=/usr/include/$folder
  [[ -e $headers ]] || headers=/usr/local/include/$folder
  add_foreign "$library"
  add_needed "$library"
  mkdir -p "$third/$name/lib" "$(dirname "$third/$name/include/$folder")"
  cp -rL "$headers" "$third/$name/include/$folder"
  ln -sr "$lib/$(patchelf --print-soname "$library")" "$third/$name/lib/lib$name.so"
  # A host's run path may lead here first, and the library then looks here for the others.
  for file in $(patchelf --print-soname "$library") $(patchelf --print-needed "$library"); do
    [[ ! -e $lib/$file ]] || ln -sr "$lib/$file" "$third/$name/lib/$file"
  done
}

# The static library also needs Highway, which no host's CMake names. All of them name protobuf.
add_highway_to_protobuf() {
  local folder=$third/protobuf/lib highway
  highway=$(cd "$lib" && compgen -G 'libhwy.so*') || return 0
  ln -sr "$lib/$highway" "$folder/$highway"
  rm "$folder/libprotobuf.so"
  echo "INPUT($(cd "$folder" && echo libprotobuf.so.*) $highway)" >"$folder/libprotobuf.so"
}

build_libraries() {
  "$root/tools/build.sh" build product
  cmake --build "$built" --target sdk --parallel "$(nproc)" -- --quiet |
    { grep -v '^ninja: no work to do' >&2 || true; }
}

add_other_libraries() {
  [[ ! -e $built/lib/libpaddle_ops_cuda.so ]] || add_shared "$built/lib/libpaddle_ops_cuda.so"
  add_needed "$built/lib/libpaddle_ops.so"
  cp "$built/lib/libpaddle_inference.a" "$lib"
  add_package glog glog
  add_package gflags gflags
  add_package protobuf google/protobuf
  add_highway_to_protobuf
}

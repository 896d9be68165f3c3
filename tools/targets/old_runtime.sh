#!/usr/bin/env bash
# Usage: tools/targets/old_runtime.sh COMPILER FOLDER
# With -LFOLDER, the compiler then takes from the shared libstdc++ only what GCC 8's has, and links
# the rest statically. A process thus keeps one C++ runtime, and may have an old one.
set -euo pipefail
compiler=$1
mkdir -p "$2"
cd "$2"

# The linker needs only the names, kinds, sizes and versions, so a library of zeros stands in.
readelf --dyn-syms --wide --sym-base=10 "$("$compiler" -print-file-name=libstdc++.so)" | awk '
  $7 == "UND" || split($8, parts, "@@") != 2 { next }
  {
    name = parts[1]
    version = parts[2]
    split(version, numbers, ".")
    if (numbers[3] > (version ~ /^GLIBCXX/ ? 25 : 11)) next
    names[version] = names[version] " " name ";"
    if ($4 == "FUNC") print ".text\n.type", name ", %function"
    else if ($4 == "TLS") print ".section .tbss,\"awT\",%nobits\n.type", name ", %tls_object"
    else print ".data\n.type", name ", %object"
    print ".balign 16\n.globl", name "\n.size", name ",", $3 "\n" name ": .zero 16 +", $3
  }
  END { for (version in names) print version, "{ global:" names[version], "};" >"versions.map" }' >names.s
"$compiler" -shared -nostdlib -Wl,-soname,libstdc++.so.6,--version-script=versions.map names.s -o libstdc++_old.so

# Since GCC 13 <iostream> leaves the start of the streams to the library, and an old one does not know.
"$compiler" -xc++ -c -O2 -fPIC -w -o streams.o - <<'CODE'
#include <ios>
namespace std {
void ios_base_library_init() {}
[[gnu::init_priority(90)]] static ios_base::Init start_streams;
}
CODE
rm -f libstdc++_streams.a
"${compiler%g++}ar" rcs libstdc++_streams.a streams.o
"${compiler%g++}strip" --strip-debug -o libstdc++_recent.a "$("$compiler" -print-file-name=libstdc++.a)"
echo 'INPUT(libstdc++_old.so libstdc++_streams.a libstdc++_recent.a)' >libstdc++.so
rm names.s versions.map streams.o

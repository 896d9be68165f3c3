# Usage: cmake -DFROM=FILE -DTO=FILE -P embed_bytes.cmake
# Writes a file's bytes as the elements of a C array.
file(READ ${FROM} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," elements ${digits})
file(WRITE ${TO} "${elements}\n")

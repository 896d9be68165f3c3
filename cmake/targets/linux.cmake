# Builds for glibc 2.28 and GCC 8's libstdc++. tools/targets/prepare.sh copies this file into a folder
# named linux-PROCESSOR, beside the compiler and the libraries.

set(CMAKE_SYSTEM_NAME Linux)
string(REGEX REPLACE ".*-" "" CMAKE_SYSTEM_PROCESSOR ${CMAKE_CURRENT_LIST_DIR})
set(triple ${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu)
set(CMAKE_C_COMPILER ${CMAKE_CURRENT_LIST_DIR}/compiler/bin/${triple}-gcc)
set(CMAKE_CXX_COMPILER ${CMAKE_CURRENT_LIST_DIR}/compiler/bin/${triple}-g++)
# A unique symbol could not be made local in the SDK's static library.
set(CMAKE_CXX_FLAGS_INIT -fno-gnu-unique)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-L${CMAKE_CURRENT_LIST_DIR}/runtime -Wl,--exclude-libs,ALL")
endforeach()

set(CMAKE_FIND_ROOT_PATH ${CMAKE_CURRENT_LIST_DIR})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

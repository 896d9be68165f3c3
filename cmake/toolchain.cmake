# Compiler flags, output folders and build accelerators.

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Only the compute kernels repay -O3; elsewhere it costs size and build time.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Folders of these names hold what only some systems compile.
set(PADDLE_OPS_OTHER_SYSTEMS posix linux macos windows)
if(WIN32)
  list(REMOVE_ITEM PADDLE_OPS_OTHER_SYSTEMS windows)
elseif(APPLE)
  list(REMOVE_ITEM PADDLE_OPS_OTHER_SYSTEMS posix macos)
else()
  list(REMOVE_ITEM PADDLE_OPS_OTHER_SYSTEMS posix linux)
  set(PADDLE_OPS_LINUX ON)
endif()

if(MSVC)
  # Warning 5030 is for GCC's attributes.
  add_compile_options(/utf-8 /bigobj /permissive- /Zc:__cplusplus /Zc:preprocessor /wd5030)
else()
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi -fno-math-errno)
  if(NOT WIN32)
    add_compile_options(-ffunction-sections -fdata-sections)
  endif()
  if(PADDLE_OPS_WERROR)
    add_compile_options(-Werror)
  endif()
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises these from inside libstdc++'s strings and vectors and its own
  # intrinsics (GCC bugs 105329, 105593). The sanitizers cover the real cases.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-array-bounds
                      -Wno-stringop-overflow -Wno-stringop-overread)
endif()
if(PADDLE_OPS_LINUX)
  add_link_options(-Wl,--gc-sections)
elseif(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
endif()
if(MINGW)
  add_compile_options(-Wa,-mbig-obj)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # It spills AVX registers as if Windows' stack were aligned for them (GCC bug 54412).
    add_compile_options(-Wa,-muse-unaligned-vector-move)
  endif()
  # The compiler's runtimes would otherwise be three more DLLs.
  add_link_options(-static)
endif()

if(PADDLE_OPS_SANITIZE)
  # Instrumented code takes longer to optimise than the tests take to run it. A fuzzer repays that.
  if(PADDLE_OPS_SANITIZE MATCHES fuzzer)
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  else()
    set(CMAKE_CXX_FLAGS_RELEASE "-Og -g1")
  endif()
  add_compile_options(-fsanitize=${PADDLE_OPS_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PADDLE_OPS_SANITIZE})
  add_compile_definitions(PADDLE_OPS_SANITIZED)
endif()

find_program(PADDLE_OPS_CCACHE ccache)
if(PADDLE_OPS_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # These settings let checkouts in different folders share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${PADDLE_OPS_CCACHE})
endif()

# Sets `out` to the .cc files in and below the given folders of the project, for this system.
function(paddle_ops_glob out)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  list(TRANSFORM ARGN APPEND /*.cc)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  list(JOIN PADDLE_OPS_OTHER_SYSTEMS "|" others)
  list(FILTER files EXCLUDE REGEX "/(${others})/[^/]*$")
  set(${out} ${files} PARENT_SCOPE)
endfunction()

# Sets `out` to RegisterSomeName, for a path that ends in some_name_op.cc or the like.
function(paddle_ops_register_function out path)
  string(REGEX REPLACE ".*/([a-z0-9_]+)_[a-z]+\\.c[cu]$" "\\1" name ${path})
  string(REPLACE "_" ";" words ${name})
  set(function Register)
  foreach(word IN LISTS words)
    string(SUBSTRING ${word} 0 1 first)
    string(SUBSTRING ${word} 1 -1 rest)
    string(TOUPPER ${first} first)
    string(APPEND function ${first}${rest})
  endforeach()
  set(${out} ${function} PARENT_SCOPE)
endfunction()

set(PADDLE_OPS_STANDARD_HEADERS <algorithm> <any> <array> <atomic> <chrono> <cmath> <cstring>
    <functional> <map> <memory> <mutex> <numeric> <optional> <span> <stdexcept> <string>
    <unordered_map> <unordered_set> <variant> <vector>)

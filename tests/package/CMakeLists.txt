# Hosts that tools/check_package.sh builds outside the checkout. Each takes a model and a case.
cmake_minimum_required(VERSION 3.22)
project(Hosts LANGUAGES C CXX)


if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(PaddleOps GIT_REPOSITORY ${FROM_GIT} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(PaddleOps)
  if(TARGET paddle-ops OR TARGET tests)
    message(FATAL_ERROR "FetchContent has brought in the tools or the tests")
  endif()
elseif(NO_STATIC)
  find_package(PaddleOps 0.1 REQUIRED)
else()
  find_package(PaddleOps 0.1 REQUIRED COMPONENTS static)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Werror)

function(host name source)
  add_executable(${name}_host ${source})
  target_link_libraries(${name}_host PRIVATE ${ARGN})
endfunction()

host(plain "host.cc;run_case.cc" PaddleOps::paddle_ops)
host(c host.c PaddleOps::paddle_ops)
host(infer infer_host.cc PaddleOps::paddle_infer)
set_target_properties(c_host PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_target_properties(infer_host PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
host(crowded "crowded_host.cc;run_case.cc" PaddleOps::paddle_ops protobuf glog gflags)
host(static_flags "crowded_host.cc;run_case.cc" PaddleOps::paddle_ops protobuf :libglog.a :libgflags.a unwind)
if(NOT NO_STATIC)
  host(static "host.cc;run_case.cc" PaddleOps::paddle_ops_static)
endif()

# The script copies it from the examples.
add_library(gap_op MODULE gap_op.cc)
target_link_libraries(gap_op PRIVATE PaddleOps::paddle_ops)

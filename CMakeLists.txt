cmake_minimum_required(VERSION 3.22)
project(PaddleOps VERSION 0.2.0 DESCRIPTION "Runs PaddlePaddle models from C++" LANGUAGES CXX)

option(PADDLE_OPS_BUILD_TOOLS "Build the runner and the examples" ${PROJECT_IS_TOP_LEVEL})
option(PADDLE_OPS_BUILD_TESTS "Build the tests and micro-benchmarks" ${PADDLE_OPS_BUILD_TOOLS})
option(PADDLE_OPS_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
option(PADDLE_OPS_UNITY "Compile each family of operators as one file" ON)
set(PADDLE_OPS_SANITIZE "" CACHE STRING "Value of -fsanitize=, such as address,undefined")

set(PADDLE_OPS_MODELS "" CACHE STRING
    "Program files; if there are any, the library has only the operators that they need")
set(PADDLE_OPS_PRIVATE_PROTOBUF "" CACHE PATH
    "Prefix of a position-independent static protobuf to hide inside the shared library")
set(PADDLE_OPS_PYTHON "" CACHE FILEPATH
    "A Python that has nanobind, for which to build the package without pip")

include(GNUInstallDirs)
include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)
include(cmake/modules.cmake)

if(PADDLE_OPS_BUILD_TOOLS)
  add_subdirectory(tools)
  add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(cmake/package.cmake)
endif()
if(PADDLE_OPS_BUILD_TESTS AND NOT PADDLE_OPS_MODELS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL AND (SKBUILD OR EXISTS "${PADDLE_OPS_PYTHON}"))
  add_subdirectory(python)
endif()

add_library(test_main OBJECT test_main.cc)
target_include_directories(test_main PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_main PUBLIC paddle_ops_internal GTest::gtest GTest::gmock)
# Test code is mostly assertions, which are slow to optimise and quick to run.
target_compile_options(test_main PUBLIC -O0)
target_precompile_headers(test_main PRIVATE ${PADDLE_OPS_STANDARD_HEADERS} <random> <thread>
                          <filesystem> <gtest/gtest.h> <gmock/gmock.h>)

function(paddle_ops_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE test_main ${ARG_LIBRARIES})
  target_precompile_headers(${name} REUSE_FROM test_main)
  # The precompiled header was built with -fPIC, and executables default to -fPIE.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

paddle_ops_glob(sources tests/platform tests/operators/compute)
paddle_ops_test(compute_test SOURCES ${sources} LIBRARIES paddle_ops_static)

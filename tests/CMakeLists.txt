paddle_ops_glob(system_sources tests/support/posix tests/support/windows)
set(memory_source ${system_sources})
list(FILTER memory_source INCLUDE REGEX "/device_memory\\.cc$")
list(REMOVE_ITEM system_sources ${memory_source})
# Whole models run on the stand-in and on the naive kernels, so they are optimised.
add_library(stand_in STATIC support/stand_in/device.cc ${memory_source} ${PADDLE_OPS_DEVICE_KERNELS})
target_include_directories(stand_in PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(stand_in PUBLIC paddle_ops_internal)
# ThreadSanitizer cannot follow the vendor's libraries, and a fuzzer gains nothing from them.
if(TARGET nvidia_libraries AND NOT PADDLE_OPS_SANITIZE MATCHES "thread|fuzzer")
  set(cuda ${PROJECT_SOURCE_DIR}/operators/cuda)
  target_sources(stand_in PRIVATE support/stand_in/cudnn.cc support/stand_in/cublas.cc
                 ${cuda}/libraries.cc ${cuda}/dnn.cc ${cuda}/blas.cc)
  target_compile_definitions(stand_in PRIVATE PADDLE_OPS_STAND_IN_HAS_LIBRARIES)
  target_link_libraries(stand_in PRIVATE nvidia_libraries)
endif()
add_library(test_kernels STATIC support/test_device.cc support/reference_kernels.cc)
target_link_libraries(test_kernels PUBLIC stand_in PRIVATE GTest::gtest)
set_source_files_properties(support/stand_in/cudnn.cc support/stand_in/cublas.cc
                            support/reference_kernels.cc PROPERTIES COMPILE_OPTIONS -O2)

add_library(test_support STATIC support/support.cc support/command.cc support/gradients.cc
            support/fusions.cc ${system_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC paddle_ops_internal GTest::gtest GTest::gmock)
target_compile_definitions(test_support PUBLIC PADDLE_OPS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Test code is mostly assertions, which are slow to optimise and quick to run.
target_compile_options(test_support PUBLIC $<IF:$<BOOL:${MSVC}>,/Od,-O0>)
if(TARGET runner_system)
  target_link_libraries(test_support PRIVATE runner_system)
endif()
target_precompile_headers(test_support PRIVATE ${PADDLE_OPS_STANDARD_HEADERS} <random> <thread>
                          <filesystem> <gtest/gtest.h> <gmock/gmock.h>)

# The operators' cases and Paddle's exports, which the fuzzers also start from.
add_library(test_cases STATIC operators/fixtures.cc operators/harness.cc operators/case_files.cc
            operators/gradient_cases.cc)
add_library(fuzz_targets STATIC EXCLUDE_FROM_ALL fuzz/base_programs.cc fuzz/program_mutator.cc fuzz/targets.cc)
foreach(library test_cases fuzz_targets)
  target_link_libraries(${library} PRIVATE test_support)
  target_precompile_headers(${library} REUSE_FROM test_support)
endforeach()
target_link_libraries(fuzz_targets PRIVATE test_cases)

if(PADDLE_OPS_SANITIZE MATCHES fuzzer)
  # Their coverage would only distract the fuzzer.
  foreach(library test_cases fuzz_targets)
    set_target_properties(${library} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
    target_compile_options(${library} PRIVATE -fno-sanitize=fuzzer-no-link)
  endforeach()
  add_executable(fuzzer fuzz/libfuzzer/main.cc)
  target_link_libraries(fuzzer PRIVATE fuzz_targets test_cases test_support paddle_ops_static)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

add_custom_target(tests)

# One binary from every source in the given folders. The static library reaches internals, and
# the shared one loads modules.
function(paddle_ops_test name library)
  paddle_ops_glob(sources ${ARGN})
  list(FILTER sources INCLUDE REGEX "(_test|every_target)\\.cc$")
  add_executable(${name} ${sources} test_main.cc)
  target_link_libraries(${name} PRIVATE $<$<BOOL:${PADDLE_OPS_LINUX}>:fuzz_targets> test_cases
                        test_support test_kernels ${library})
  target_precompile_headers(${name} REUSE_FROM test_support)
  if(NOT WIN32)
    # The precompiled header was built with -fPIC, and executables default to -fPIE.
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF
                          BUILD_RPATH $ORIGIN/../lib)
    target_compile_options(${name} PRIVATE -fPIC)
  endif()
  add_dependencies(${name} modules)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  add_dependencies(tests ${name})
endfunction()

paddle_ops_test(compute_test paddle_ops_static tests/compute)
if(NOT PADDLE_OPS_BUILD_TOOLS)
  return()
endif()
paddle_ops_test(concurrency_test "paddle_infer;paddle_ops" tests/platform tests/concurrency)
paddle_ops_test(models_test paddle_ops tests/models)
# Under the sanitizers it outlasts all the others together, so it starts first.
set_tests_properties(models_test PROPERTIES COST 1000)
paddle_ops_test(operators_test paddle_ops tests/operators)
add_dependencies(operators_test paddle-ops)
paddle_ops_test(system_test paddle_ops_static tests/system)
add_dependencies(system_test paddle-ops)
# The other tests use Linux's links, signals, permissions and /proc.
if(NOT PADDLE_OPS_LINUX)
  return()
endif()
paddle_ops_test(framework_test paddle_ops_static tests/framework tests/fusions tests/io)
paddle_ops_test(device_test paddle_ops tests/device)
if(DEFINED cuda)
  target_sources(device_test PRIVATE cuda/module_test.cc cuda/fake_runtime.cc ${cuda}/context.cc
                 ${cuda}/cuda_device.cc ${cuda}/cudnn_parts.cc ${cuda}/staging.cc)
  target_link_libraries(device_test PRIVATE nvidia_libraries)
endif()
paddle_ops_test(mutation_test paddle_ops_static tests/fuzz)
paddle_ops_test(runner_test paddle_ops tests/runner)
add_library(stand_in_module MODULE support/stand_in/module.cc)
target_link_libraries(stand_in_module PRIVATE stand_in paddle_ops)
set_target_properties(stand_in_module PROPERTIES OUTPUT_NAME paddle_ops_cuda
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand_in)
add_dependencies(runner_test paddle-ops predict build_program pipeline gap_op)
paddle_ops_test(training_test paddle_ops tests/training)
add_dependencies(training_test paddle-ops train_classifier fine_tune)
if(TARGET paddle_ops_vision)
  paddle_ops_test(vision_test paddle_ops_vision_objects tests/vision)
  # The objects look for PDFium beside the file that holds them.
  set_source_files_properties(vision/documents_test.cc PROPERTIES COMPILE_DEFINITIONS
                              PADDLE_OPS_PDFIUM="${PADDLE_OPS_PDFIUM}")
endif()
if(TARGET paddle_ops_mpi)
  set_source_files_properties(training/train_command_test.cc PROPERTIES
                              COMPILE_DEFINITIONS PADDLE_OPS_MPIRUN="${MPIEXEC_EXECUTABLE}")
endif()
set_source_files_properties(runner/examples_test.cc PROPERTIES
                            COMPILE_DEFINITIONS PADDLE_OPS_GAP_PLUGIN="$<TARGET_FILE:gap_op>")

set(coverage ${CMAKE_CURRENT_BINARY_DIR}/kernels_that_ran)
file(MAKE_DIRECTORY ${coverage})
foreach(test concurrency_test device_test framework_test operators_test training_test)
  set_tests_properties(${test} PROPERTIES FIXTURES_SETUP coverage
                       ENVIRONMENT PADDLE_OPS_COVERAGE_FILE=${coverage}/${test}.txt)
endforeach()
paddle_ops_test(coverage_test paddle_ops tests/coverage)
set_tests_properties(coverage_test PROPERTIES FIXTURES_REQUIRED coverage)
set_source_files_properties(coverage/coverage_test.cc PROPERTIES
                            COMPILE_DEFINITIONS PADDLE_OPS_COVERAGE_DIR="${coverage}")

paddle_ops_test(host_test "paddle_infer;paddle_ops" tests/host)
add_library(fake_cuda_driver MODULE host/fake_cuda_driver.cc)
set_target_properties(fake_cuda_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_options(fake_cuda_driver PRIVATE LINKER:-soname,libcuda.so.1)
add_dependencies(host_test fake_cuda_driver)
set_source_files_properties(host/paddle_streams_test.cc PROPERTIES COMPILE_DEFINITIONS
                            PADDLE_OPS_FAKE_DRIVER="$<TARGET_FILE:fake_cuda_driver>")
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
add_custom_command(OUTPUT ${locales}/de_DE/LC_NUMERIC
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${locales}
                   COMMAND localedef -i de_DE -f ISO-8859-1 ${locales}/de_DE)
target_sources(host_test PRIVATE ${locales}/de_DE/LC_NUMERIC)
set_source_files_properties(host/process_state_test.cc PROPERTIES
                            COMPILE_DEFINITIONS PADDLE_OPS_LOCALE_DIR="${locales}")
# The sanitizers replace the allocator that it measures.
if(NOT PADDLE_OPS_SANITIZE)
  paddle_ops_test(footprint_test paddle_ops tests/footprint)
endif()

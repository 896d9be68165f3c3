paddle_ops_glob(sources tools/runner)
set(system_sources ${sources})
list(FILTER system_sources INCLUDE REGEX "/system\\.cc$")
add_library(runner_system STATIC ${system_sources})
target_include_directories(runner_system PRIVATE ${PROJECT_SOURCE_DIR} ${PADDLE_OPS_INCLUDE_DIR})

# Both programs take the same flags.
add_library(runner_base OBJECT runner/flags.cc runner/program.cc)
target_include_directories(runner_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(runner_base PUBLIC runner_system paddle_ops ${PADDLE_OPS_GLOG} gflags
                      nlohmann_json::nlohmann_json)

list(FILTER sources EXCLUDE REGEX "/(flags|program|system)\\.cc$")
add_executable(paddle-ops ${sources})
target_link_libraries(paddle-ops PRIVATE runner_base)

if(TARGET paddle_ops_vision)
  paddle_ops_glob(sources tools/pictures)
  add_executable(paddle-ops-vision ${sources})
  target_link_libraries(paddle-ops-vision PRIVATE runner_base paddle_ops_vision)
  target_precompile_headers(paddle-ops-vision PRIVATE ${PADDLE_OPS_STANDARD_HEADERS} <filesystem>
                            <nlohmann/json.hpp>)
  add_dependencies(paddle-ops paddle-ops-vision)
endif()

add_custom_target(product DEPENDS paddle-ops paddle_ops_static paddle_infer modules)

if(PADDLE_OPS_BUILD_TESTS AND PADDLE_OPS_LINUX)
  add_executable(runtime_benchmark bench/runtime_benchmark.cc)
  target_link_libraries(runtime_benchmark PRIVATE paddle_ops benchmark::benchmark_main)
  add_executable(model_worker bench/model_worker.cc)
  target_link_libraries(model_worker PRIVATE paddle_ops nlohmann_json::nlohmann_json)
  add_executable(train_worker bench/train_worker.cc)
  target_link_libraries(train_worker PRIVATE paddle_ops nlohmann_json::nlohmann_json)
  add_executable(fma_peak bench/fma_peak.cc)
  target_include_directories(fma_peak PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fma_peak PRIVATE paddle_ops_internal)
  add_custom_target(oracle_tools)
  add_dependencies(oracle_tools product train_worker train_classifier fine_tune)
  add_custom_target(benchmarks)
  add_dependencies(benchmarks product runtime_benchmark model_worker train_worker fma_peak)
endif()

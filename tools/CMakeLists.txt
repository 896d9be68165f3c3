paddle_ops_glob(sources tools/runner)
add_executable(paddle-ops ${sources})
target_include_directories(paddle-ops PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(paddle-ops PRIVATE paddle_ops ${PADDLE_OPS_GLOG} gflags
                      nlohmann_json::nlohmann_json)

add_custom_target(product DEPENDS paddle-ops paddle_ops_static paddle_infer modules)

if(PADDLE_OPS_BUILD_TESTS)
  add_executable(runtime_benchmark bench/runtime_benchmark.cc)
  target_link_libraries(runtime_benchmark PRIVATE paddle_ops benchmark::benchmark_main)
  add_executable(model_worker bench/model_worker.cc)
  target_link_libraries(model_worker PRIVATE paddle_ops nlohmann_json::nlohmann_json)
  add_executable(fma_peak bench/fma_peak.cc)
  target_include_directories(fma_peak PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fma_peak PRIVATE paddle_ops_internal)
  add_custom_target(benchmarks)
  add_dependencies(benchmarks product runtime_benchmark model_worker fma_peak)
endif()

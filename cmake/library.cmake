# libpaddle_ops, shared and static, from one set of objects.

# Headers are spelled "paddle_ops/..." both here and in a host.
set(PADDLE_OPS_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${PADDLE_OPS_INCLUDE_DIR}/paddle_ops)
foreach(folder platform framework operators)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder}
       ${PADDLE_OPS_INCLUDE_DIR}/paddle_ops/${folder} SYMBOLIC)
endforeach()

add_library(paddle_ops_internal INTERFACE)
target_include_directories(paddle_ops_internal INTERFACE ${PADDLE_OPS_INCLUDE_DIR})
target_link_libraries(paddle_ops_internal INTERFACE Threads::Threads Eigen3::Eigen hwy::hwy
                      nlohmann_json::nlohmann_json)
# These targets add build time and size, and no speed over their neighbours.
target_compile_definitions(paddle_ops_internal INTERFACE
                           "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")

paddle_ops_glob(sources platform)
add_library(paddle_ops_platform OBJECT ${sources})
target_link_libraries(paddle_ops_platform PUBLIC paddle_ops_internal)

paddle_ops_glob(sources operators/compute)
add_library(paddle_ops_compute OBJECT ${sources} ${PROJECT_SOURCE_DIR}/platform/export.h)
set_target_properties(paddle_ops_compute PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(paddle_ops_compute PUBLIC paddle_ops_internal)
if(NOT PADDLE_OPS_SANITIZE)
  target_compile_options(paddle_ops_compute PRIVATE $<$<CONFIG:Release>:-O3>)
endif()

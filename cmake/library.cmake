# libpaddle_ops, shared and static, from one set of objects.

# Headers are spelled "paddle_ops/..." both here and in a host.
set(PADDLE_OPS_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${PADDLE_OPS_INCLUDE_DIR}/paddle_ops)
foreach(folder platform framework operators)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder}
       ${PADDLE_OPS_INCLUDE_DIR}/paddle_ops/${folder} SYMBOLIC)
endforeach()
set(generated ${PROJECT_BINARY_DIR}/generated)

add_library(paddle_ops_internal INTERFACE)
target_include_directories(paddle_ops_internal INTERFACE ${PADDLE_OPS_INCLUDE_DIR})
target_link_libraries(paddle_ops_internal INTERFACE Threads::Threads Eigen3::Eigen hwy::hwy
                      nlohmann_json::nlohmann_json)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64|ARM64")
  # Tiles are arrays of vectors, whose size SVE does not fix. Those CPUs run the NEON kernels.
  set(disabled "HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
else()
  # These add build time and size, and no speed over their neighbours.
  set(disabled "HWY_SSSE3|HWY_AVX3_DL")
endif()
target_compile_definitions(paddle_ops_internal INTERFACE "HWY_DISABLED_TARGETS=(${disabled})")

function(paddle_ops_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC paddle_ops_internal)
endfunction()

paddle_ops_glob(sources operators/compute)
paddle_ops_objects(paddle_ops_compute ${sources})
if(PADDLE_OPS_SANITIZE)
  target_compile_options(paddle_ops_compute PRIVATE -O1)
elseif(NOT MSVC)
  target_compile_options(paddle_ops_compute PRIVATE $<$<CONFIG:Release>:-O3>)
endif()

# Generated symbols are named for the file, and a host may link Paddle's framework.proto.
configure_file(proto/framework.proto ${generated}/paddle_ops_framework.proto COPYONLY)
add_custom_command(
  OUTPUT ${generated}/paddle_ops_framework.pb.cc ${generated}/paddle_ops_framework.pb.h
         ${generated}/paddle_ops_framework.descriptors.inc
  COMMAND protobuf::protoc --cpp_out=. --descriptor_set_out=descriptors.bin paddle_ops_framework.proto
  COMMAND ${CMAKE_COMMAND} -DFROM=descriptors.bin -DTO=paddle_ops_framework.descriptors.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_bytes.cmake
  DEPENDS ${generated}/paddle_ops_framework.proto
  WORKING_DIRECTORY ${generated})
paddle_ops_glob(sources platform framework)
list(FILTER sources EXCLUDE REGEX "/framework/api/paddle_infer/[^/]*$")
paddle_ops_objects(paddle_ops_framework ${sources} ${generated}/paddle_ops_framework.pb.cc)
target_include_directories(paddle_ops_framework SYSTEM PRIVATE ${generated})
target_link_libraries(paddle_ops_framework PRIVATE ${PADDLE_OPS_PROTOBUF})
target_compile_definitions(paddle_ops_framework PRIVATE PADDLE_OPS_VERSION="${PROJECT_VERSION}")
target_precompile_headers(paddle_ops_framework PRIVATE ${PADDLE_OPS_STANDARD_HEADERS} <filesystem>)

# A file some_name_op.cc, _ops.cc, _fusion.cc or _pipeline.cc defines RegisterSomeName(OpRegistry&).
paddle_ops_glob(sources operators)
list(TRANSFORM sources REPLACE "^.*/operators/" "")
list(FILTER sources EXCLUDE REGEX "^(compute|cuda|mpi|onednn)/")
if(PADDLE_OPS_MODELS)
  include(cmake/needed_operators.cmake)
  paddle_ops_needed_sources(needed)
endif()
set(declarations "")
set(calls "")
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH family)
  set_source_files_properties(operators/${source} PROPERTIES UNITY_GROUP ${family})
  # The linker drops what is not registered.
  if(PADDLE_OPS_MODELS AND source MATCHES "_ops?\\.cc$" AND NOT source IN_LIST needed)
    continue()
  endif()
  if(source MATCHES "_(ops?|fusion|pipeline)\\.cc$")
    paddle_ops_register_function(function ${source})
    string(APPEND declarations "void ${function}(OpRegistry&);\n")
    string(APPEND calls "  registry.BeginSource(\"${source}\");\n  ${function}(registry);\n")
  endif()
endforeach()
list(TRANSFORM sources PREPEND operators/)
configure_file(cmake/builtin_operators.cc.in ${generated}/builtin_operators.cc @ONLY)
paddle_ops_objects(paddle_ops_operators ${sources} ${generated}/builtin_operators.cc)
target_precompile_headers(paddle_ops_operators PRIVATE ${PADDLE_OPS_STANDARD_HEADERS}
                          <paddle_ops/framework/op.h>)
# A family is one translation unit, since its files share most of their templates.
set_target_properties(paddle_ops_operators PROPERTIES UNITY_BUILD ${PADDLE_OPS_UNITY}
                      UNITY_BUILD_MODE GROUP)

if(NOT MSVC AND NOT PADDLE_OPS_SANITIZE)
  # These set things up, word errors or serve training, whose long loops are compute kernels.
  paddle_ops_glob(sources operators/gradient operators/loss operators/optimizer)
  foreach(name api/c_api_options api/tape api/trainer op/gradient_rules op/onednn_extras op/op_def
          op/plugin op/registry runtime/located_error training/channel_chains training/loss
          training/training_program)
    list(APPEND sources framework/${name}.cc)
  endforeach()
  list(APPEND sources operators/nn/channel_chain_op.cc operators/sequence/rnn_grad_op.cc)
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>
                              SKIP_PRECOMPILE_HEADERS ON)
endif()
if(PADDLE_OPS_COMPACT AND PADDLE_OPS_LINUX)
  # These read, write and rewrite programs. A precompiled header serves one level of optimisation.
  paddle_ops_glob(sources framework/graph framework/io framework/training framework/transform
                  operators/passes operators/saved)
  foreach(name api/compile api/data_flow api/model_graph api/nearby_shapes api/shape_trace ir/program
          runtime/executable)
    list(APPEND sources framework/${name}.cc)
  endforeach()
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -Os SKIP_PRECOMPILE_HEADERS ON)
  add_link_options(-fuse-ld=lld LINKER:--icf=all,-O2,--hash-style=gnu)
endif()

set(objects $<TARGET_OBJECTS:paddle_ops_compute> $<TARGET_OBJECTS:paddle_ops_framework>
    $<TARGET_OBJECTS:paddle_ops_operators>)
add_library(paddle_ops_static STATIC ${objects})
if(WIN32)
  # The C++ API is static there, and cmake/windows_package.cmake makes the DLL of the C APIs.
  add_library(paddle_ops STATIC ${objects})
  set(PADDLE_OPS_SYSTEM_LIBRARIES synchronization)
else()
  add_library(paddle_ops SHARED ${objects})
  set_target_properties(paddle_ops_static PROPERTIES OUTPUT_NAME paddle_ops)
  set_target_properties(paddle_ops PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  set(PADDLE_OPS_SYSTEM_LIBRARIES ${CMAKE_DL_LIBS})
endif()
if(PADDLE_OPS_LINUX)
  # Modules are found beside the library.
  set_target_properties(paddle_ops PROPERTIES BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN
                        LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(paddle_ops PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
endif()
if(PADDLE_OPS_PRIVATE_PROTOBUF)
  # Its Abseil may be a shared library.
  set_target_properties(paddle_ops PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
foreach(library paddle_ops paddle_ops_static)
  add_library(PaddleOps::${library} ALIAS ${library})
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PADDLE_OPS_INCLUDE_DIR}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PUBLIC Threads::Threads PRIVATE ${PADDLE_OPS_PROTOBUF} hwy::hwy
                        ${PADDLE_OPS_SYSTEM_LIBRARIES})
endforeach()

# Paddle Inference's API. It links the library privately, so that its hosts can stay on C++11.
paddle_ops_glob(sources framework/api/paddle_infer)
add_library(paddle_infer STATIC ${sources})
add_library(PaddleOps::paddle_infer ALIAS paddle_infer)
set_target_properties(paddle_infer PROPERTIES OUTPUT_NAME paddle_ops_infer)
target_link_libraries(paddle_infer PRIVATE paddle_ops)
foreach(folder paddle_infer paddle_infer/paddle/include)
  target_include_directories(paddle_infer PUBLIC
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/framework/api/${folder}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/paddle_ops/${folder}>)
endforeach()
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(paddle_ops_static paddle_infer PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

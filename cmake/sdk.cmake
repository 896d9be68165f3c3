# The libraries of an SDK with Paddle's layout, which tools/sdk.sh builds and arranges.

set(api $<TARGET_OBJECTS:paddle_infer>)
set(core $<TARGET_OBJECTS:paddle_ops_compute> $<TARGET_OBJECTS:paddle_ops_framework>
    $<TARGET_OBJECTS:paddle_ops_operators>)

# This one links the shared core, so it can load the CUDA module.
add_library(paddle_inference SHARED EXCLUDE_FROM_ALL ${api})
target_link_libraries(paddle_inference PRIVATE paddle_ops)

add_library(paddle_inference_static STATIC EXCLUDE_FROM_ALL ${api} ${core})
set_target_properties(paddle_inference_static PROPERTIES OUTPUT_NAME paddle_inference)

# This one holds the core, since bindings find and copy exactly one file.
add_library(paddle_inference_c SHARED EXCLUDE_FROM_ALL ${api} ${core})
target_link_libraries(paddle_inference_c PRIVATE Threads::Threads ${PADDLE_OPS_PROTOBUF} hwy::hwy
                      ${CMAKE_DL_LIBS})

foreach(library paddle_inference paddle_inference_c)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/${library}.map)
  set_target_properties(${library} PROPERTIES LINK_DEPENDS ${exports})
  target_link_options(${library} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
endforeach()

add_custom_target(sdk DEPENDS paddle_inference paddle_inference_static paddle_inference_c modules)

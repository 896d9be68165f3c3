# A relocatable prefix, and Debian packages of it.
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/PaddleOps)

# The public headers: paddle_ops.h, training.h, op.h, c_api.h and what they include.
set(headers
    framework/api/c_api.h framework/api/executor.h framework/api/options.h
    framework/api/predictor.h framework/api/version.h framework/core/channel.h
    framework/core/reader.h framework/core/scope.h framework/core/shape.h framework/core/tensor.h
    framework/core/var_kind.h framework/core/variable.h framework/io/chrome_trace.h
    framework/io/model_io.h framework/io/npy.h framework/io/paddle_form.h
    framework/ir/attribute.h framework/ir/program.h
    framework/op.h framework/op/compile_context.h framework/op/handles.h
    framework/op/kernel_context.h framework/op/plugin.h framework/op/registry.h
    framework/op/schema.h framework/op/scope_context.h framework/paddle_ops.h
    platform/allocator.h platform/device.h platform/dtype.h platform/error.h platform/export.h
    platform/function_ref.h platform/half.h platform/logger.h platform/module_entry.h
    platform/place.h platform/profiler.h platform/release.h platform/text.h
    platform/thread_pool.h framework/training.h framework/api/tape.h framework/api/trainer.h
    framework/training/backward.h framework/training/train_options.h
    framework/op/traits.h framework/op/pir_form.h platform/job.h platform/counted_vector.h
    platform/stop_signal.h framework/op/kernel_def.h framework/op/launch.h framework/op/op_def.h
    framework/op/types.h platform/precision.h framework/core/channel_polling.h)
foreach(header IN LISTS headers)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/paddle_ops/${folder})
endforeach()
install(DIRECTORY framework/api/paddle_infer/paddle
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/paddle_ops/paddle_infer)

install(TARGETS paddle_ops paddle_infer EXPORT PaddleOpsTargets)
install(EXPORT PaddleOpsTargets NAMESPACE PaddleOps:: DESTINATION ${package_folder})
# An archive could not keep its protobuf private.
if(NOT PADDLE_OPS_PRIVATE_PROTOBUF)
  install(TARGETS paddle_ops_static EXPORT PaddleOpsStaticTargets)
  install(EXPORT PaddleOpsStaticTargets NAMESPACE PaddleOps:: DESTINATION ${package_folder})
endif()
write_basic_package_version_file(${PROJECT_BINARY_DIR}/generated/PaddleOpsConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/PaddleOpsConfig.cmake ${PROJECT_BINARY_DIR}/generated/PaddleOpsConfigVersion.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
foreach(name paddle-ops paddle-infer)
  configure_file(cmake/${name}.pc.in generated/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/generated/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/paddle-ops)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/paddle-ops)

file(RELATIVE_PATH bin_to_lib /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
if(TARGET paddle-ops)
  set_target_properties(paddle-ops PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS paddle-ops)
endif()

if(TARGET paddle_ops_vision)
  install(FILES vision/document.h vision/folder.h vision/ocr.h vision/output.h vision/page_queue.h
          vision/picture.h vision/picture_model.h vision/vision.h
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/paddle_ops/vision COMPONENT vision)
  install(TARGETS paddle_ops_vision EXPORT PaddleOpsVisionTargets LIBRARY COMPONENT vision)
  install(EXPORT PaddleOpsVisionTargets NAMESPACE PaddleOps:: DESTINATION ${package_folder}
          COMPONENT vision)
  if(EXISTS ${PADDLE_OPS_PDFIUM})
    install(FILES ${PADDLE_OPS_PDFIUM} DESTINATION ${CMAKE_INSTALL_LIBDIR}/paddle-ops
            RENAME libpdfium.so COMPONENT vision)
    cmake_path(GET PADDLE_OPS_PDFIUM PARENT_PATH folder)
    file(GLOB notices ${folder}/../pypdfium2-*.dist-info/licenses)
    install(DIRECTORY ${notices} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/paddle-ops-vision/pdfium
            COMPONENT vision)
  endif()
endif()
if(TARGET paddle-ops-vision)
  set_target_properties(paddle-ops-vision PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS paddle-ops-vision RUNTIME COMPONENT vision)
endif()

# Each module is a package of its own, so that the core depends on no vendor's library.
foreach(module cuda mpi onednn)
  if(TARGET paddle_ops_${module})
    install(TARGETS paddle_ops_${module} DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT ${module})
  endif()
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME paddle-ops)
set(CPACK_PACKAGE_CONTACT "The paddle-ops project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_CORE_PACKAGE_NAME paddle-ops)
set(CPACK_DEBIAN_CORE_PACKAGE_RECOMMENDS paddle-ops-vision)
set(CPACK_DEBIAN_CORE_PACKAGE_SUGGESTS "libprotobuf-dev, libhwy-dev")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_ONEDNN_PACKAGE_DEPENDS "paddle-ops (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_VISION_PACKAGE_DEPENDS "paddle-ops (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "paddle-ops (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "paddle-ops (= ${PROJECT_VERSION})")
# CUDA and cuDNN are often installed from outside the distribution.
set(CPACK_DEBIAN_CUDA_PACKAGE_SHLIBDEPS OFF)
include(CPack)

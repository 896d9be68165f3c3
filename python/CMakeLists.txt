# The extensions of paddle_ops. pip installs them with the libraries and the runner; any other build
# lays the package out in its own python/ folder, for the tests.

if(SKBUILD)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
               ${SKBUILD_SABI_COMPONENT})
else()
  set(Python_EXECUTABLE ${PADDLE_OPS_PYTHON})
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The linter reads the compile commands, and nanobind's own sources are not for it.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
set(package ${CMAKE_CURRENT_BINARY_DIR}/paddle_ops)
add_custom_target(extensions)
function(paddle_ops_extension name folder library)
  paddle_ops_glob(sources ${folder})
  # The domain keeps its settings and its exception translator from other nanobind extensions.
  nanobind_add_module(${name} STABLE_ABI NOMINSIZE PROTECT_STACK NB_SUPPRESS_WARNINGS
                      NB_DOMAIN paddle_ops ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}
                        INSTALL_RPATH $ORIGIN/lib EXPORT_COMPILE_COMMANDS ON)
  add_dependencies(extensions ${name})
endfunction()
paddle_ops_extension(_core python/src paddle_ops)
if(TARGET paddle_ops_vision)
  paddle_ops_extension(_vision python/vision paddle_ops_vision)
endif()

if(SKBUILD)
  # A wheel has no links, so the one file of the library bears its soname.
  get_target_property(soversion paddle_ops SOVERSION)
  set_target_properties(paddle_ops PROPERTIES VERSION ${soversion})
  set_target_properties(paddle-ops PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS _core LIBRARY DESTINATION paddle_ops)
  install(TARGETS paddle_ops LIBRARY DESTINATION paddle_ops/lib NAMELINK_SKIP)
  install(TARGETS paddle-ops RUNTIME DESTINATION paddle_ops/bin)
  if(TARGET paddle_ops_vision)
    set_target_properties(paddle_ops_vision PROPERTIES VERSION ${soversion})
    set_target_properties(paddle-ops-vision PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
    install(TARGETS _vision LIBRARY DESTINATION paddle_ops)
    install(TARGETS paddle_ops_vision LIBRARY DESTINATION paddle_ops/lib NAMELINK_SKIP)
    install(TARGETS paddle-ops-vision RUNTIME DESTINATION paddle_ops/bin)
  endif()
  foreach(module cuda onednn)
    if(TARGET paddle_ops_${module})
      install(TARGETS paddle_ops_${module} DESTINATION paddle_ops/lib)
    endif()
  endforeach()
  # A repaired wheel carries these projects' code, and so must carry their notices.
  set(notices ${SKBUILD_METADATA_DIR}/licenses/third_party)
  foreach(name libeigen3-dev libgflags-dev libgoogle-glog-dev libhwy-dev liblzma5 libprotobuf-dev
               libunwind8 nlohmann-json3-dev libdeflate0 libjpeg62-turbo liblerc4 libpng16-16
               libstb-dev libtiff6 libutfcpp-dev libwebp7 libyaml-0-2 libzstd1)
    install(FILES /usr/share/doc/${name}/copyright DESTINATION ${notices} RENAME ${name} OPTIONAL)
  endforeach()
  install(FILES ${NB_DIR}-${nanobind_VERSION}.dist-info/licenses/LICENSE DESTINATION ${notices}
          RENAME nanobind OPTIONAL)
  add_custom_target(wheel_files)
  add_dependencies(wheel_files extensions paddle-ops modules)
  return()
endif()

file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/paddle_ops
     paddle_ops/*.py paddle_ops/*.pyi paddle_ops/py.typed paddle_ops/*/__init__.py)
list(TRANSFORM entries REPLACE "/__init__.py$" "")
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/paddle_ops/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)

if(PADDLE_OPS_BUILD_TOOLS)
  add_custom_target(python_package)
  add_dependencies(python_package extensions paddle-ops gap_op)
  if(TARGET stand_in_module)
    add_dependencies(python_package stand_in_module)
  endif()
  add_test(NAME python_test COMMAND ${Python_EXECUTABLE} -B -m pytest -q python/tests
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python_test PROPERTIES TIMEOUT 1200 ENVIRONMENT
      "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};PADDLE_OPS_GAP_PLUGIN=$<TARGET_FILE:gap_op>;PADDLE_OPS_STAND_IN=${PROJECT_BINARY_DIR}/stand_in")
endif()

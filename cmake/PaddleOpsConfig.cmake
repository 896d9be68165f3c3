# PaddleOps::paddle_ops and PaddleOps::paddle_infer need nothing else. The component `static` adds
# PaddleOps::paddle_ops_static, which needs the protobuf and Highway that it was built with.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/PaddleOpsTargets.cmake)

if("static" IN_LIST PaddleOps_FIND_COMPONENTS)
  find_dependency(Protobuf)
  find_dependency(hwy)
  include(${CMAKE_CURRENT_LIST_DIR}/PaddleOpsStaticTargets.cmake)
endif()

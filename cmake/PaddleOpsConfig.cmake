# PaddleOps::paddle_ops and PaddleOps::paddle_infer need nothing else. The component `static` adds
# PaddleOps::paddle_ops_static, which needs the protobuf and Highway that it was built with. The
# component `vision` adds PaddleOps::vision.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/PaddleOpsTargets.cmake)

if("static" IN_LIST PaddleOps_FIND_COMPONENTS)
  find_dependency(Protobuf)
  find_dependency(hwy)
  include(${CMAKE_CURRENT_LIST_DIR}/PaddleOpsStaticTargets.cmake)
endif()

if("vision" IN_LIST PaddleOps_FIND_COMPONENTS)
  include(${CMAKE_CURRENT_LIST_DIR}/PaddleOpsVisionTargets.cmake OPTIONAL
          RESULT_VARIABLE PaddleOps_vision_FOUND)
  if(NOT PaddleOps_vision_FOUND AND PaddleOps_FIND_REQUIRED_vision)
    set(PaddleOps_FOUND FALSE)
    set(PaddleOps_NOT_FOUND_MESSAGE "This paddle-ops was installed without its vision library.")
  endif()
endif()

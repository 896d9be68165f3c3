# Back ends that the library loads on first use. Each is built where its tools are found.

option(PADDLE_OPS_CUDA "Build the CUDA module if nvcc and cuDNN are found" ON)
option(PADDLE_OPS_ONEDNN "Build the oneDNN module if oneDNN is found" ON)
option(PADDLE_OPS_MPI "Build the MPI module if MPI is found" ON)
set(PADDLE_OPS_CUDA_ARCHITECTURES "75;80;90;100;120" CACHE STRING
    "GPU architectures to compile for, oldest first; the first also gets PTX")

# A file some_name_op.cu or _ops.cu defines RegisterSomeNameKernels(OpRegistry&). nvcc compiles them
# all as one file for the module, and the tests compile that file as C++ for their stand-in device.
file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/operators/*/*_op.cu ${PROJECT_SOURCE_DIR}/operators/*/*_ops.cu)
set(includes "")
set(calls "")
foreach(source IN LISTS kernels)
  paddle_ops_register_function(function ${source})
  string(APPEND includes "#include \"paddle_ops/${source}\"\n")
  string(APPEND calls "  ${function}Kernels(registry);\n")
endforeach()
set(PADDLE_OPS_DEVICE_KERNELS ${PROJECT_BINARY_DIR}/generated/device_kernels.cc)
configure_file(cmake/device_kernels.cc.in ${PADDLE_OPS_DEVICE_KERNELS} @ONLY)

if(PADDLE_OPS_CUDA AND PADDLE_OPS_LINUX)
  find_package(CUDAToolkit 12.8 QUIET)
endif()
if(PADDLE_OPS_CUDA AND CUDAToolkit_FOUND)
  find_path(PADDLE_OPS_CUDNN_INCLUDE cudnn_cnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(PADDLE_OPS_CUDNN cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(PADDLE_OPS_CUDNN AND PADDLE_OPS_CUDNN_INCLUDE)
    add_library(nvidia_libraries INTERFACE)
    target_include_directories(nvidia_libraries SYSTEM INTERFACE ${PADDLE_OPS_CUDNN_INCLUDE})
    target_link_libraries(nvidia_libraries INTERFACE CUDA::cublasLt ${PADDLE_OPS_CUDNN}
                          ${CMAKE_DL_LIBS})
  else()
    message(WARNING "The CUDA module is not built: nvcc was found, but cuDNN 9 was not")
  endif()
endif()

add_custom_target(modules)
# The vendors' libraries are not instrumented, and a module has kernels for every kind of model.
if(PADDLE_OPS_SANITIZE OR PADDLE_OPS_MODELS OR NOT PADDLE_OPS_LINUX)
  return()
endif()

function(paddle_ops_module name)
  paddle_ops_glob(sources operators/${name})
  add_library(paddle_ops_${name} MODULE ${sources} ${ARGN})
  target_link_libraries(paddle_ops_${name} PRIVATE paddle_ops)
  target_compile_definitions(paddle_ops_${name} PRIVATE PADDLE_OPS_VERSION="${PROJECT_VERSION}")
  target_link_options(paddle_ops_${name} PRIVATE -Wl,--no-undefined -Wl,--exclude-libs,ALL)
  set_target_properties(paddle_ops_${name} PROPERTIES BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN)
  add_dependencies(modules paddle_ops_${name})
endfunction()

if(PADDLE_OPS_ONEDNN)
  # Debian's CMake package for oneDNN requires OpenCL, which is not needed here.
  find_path(PADDLE_OPS_DNNL_INCLUDE dnnl.hpp)
  find_library(PADDLE_OPS_DNNL dnnl)
  find_package(OpenMP QUIET)
  if(PADDLE_OPS_DNNL AND PADDLE_OPS_DNNL_INCLUDE AND OpenMP_CXX_FOUND)
    paddle_ops_module(onednn)
    target_include_directories(paddle_ops_onednn SYSTEM PRIVATE ${PADDLE_OPS_DNNL_INCLUDE})
    target_link_libraries(paddle_ops_onednn PRIVATE ${PADDLE_OPS_DNNL} OpenMP::OpenMP_CXX)
  endif()
endif()

if(PADDLE_OPS_MPI AND NOT CMAKE_CROSSCOMPILING)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    paddle_ops_module(mpi)
    target_link_libraries(paddle_ops_mpi PRIVATE MPI::MPI_CXX)
  endif()
endif()

# Sets `out` to the object that nvcc makes of `source`. This is a command, since CMake's CUDA
# language has no C++20 before 3.25.2.
function(paddle_ops_nvcc out source)
  cmake_path(GET source STEM name)
  set(object ${PROJECT_BINARY_DIR}/generated/${name}.cu.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -std=c++20 -O2 --expt-relaxed-constexpr
            ${PADDLE_OPS_NVCC_TARGETS} $<$<BOOL:${PADDLE_OPS_WERROR}>:-Werror=all-warnings>
            -Xcompiler=-fPIC,-fvisibility=hidden -I${PADDLE_OPS_INCLUDE_DIR} -MD -MF ${object}.d
            -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMAND_EXPAND_LISTS VERBATIM)
  set(${out} ${object} PARENT_SCOPE)
endfunction()

if(TARGET nvidia_libraries)
  # No kernel uses what a later architecture adds, so one PTX serves them all.
  list(GET PADDLE_OPS_CUDA_ARCHITECTURES 0 oldest)
  list(JOIN PADDLE_OPS_CUDA_ARCHITECTURES ",sm_" machines)
  set(PADDLE_OPS_NVCC_TARGETS -arch=compute_${oldest} -code=compute_${oldest},sm_${machines})
  paddle_ops_nvcc(own ${PROJECT_SOURCE_DIR}/operators/cuda/kernels.cu)
  paddle_ops_nvcc(operators ${PADDLE_OPS_DEVICE_KERNELS})
  paddle_ops_module(cuda ${own} ${operators})
  # With the static runtime, the module loads where there is no driver.
  target_link_libraries(paddle_ops_cuda PRIVATE CUDA::cudart_static nvidia_libraries)
endif()

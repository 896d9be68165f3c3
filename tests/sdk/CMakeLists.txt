# A host that knows only Paddle's archive. It asks for all that the builds of PaddleOCR and of
# Paddle-Inference-Demo ask for, by the same paths and names. tools/check_sdk.sh builds it.
cmake_minimum_required(VERSION 3.14)
project(SdkHost CXX)

option(WITH_MKL "Link MKL, and not OpenBLAS" ON)
option(WITH_STATIC_LIB "Link Paddle's static library" ON)
set(PADDLE_LIB "" CACHE PATH "Paddle's archive, unpacked")
set(SYSTEM_LIB "" CACHE PATH "Stands for /usr/lib, into which PaddleOCR copies MKL")

set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} -std=c++11 -Wall -Wextra -Werror")
set(third ${PADDLE_LIB}/third_party/install)
include_directories(${PADDLE_LIB}/paddle/include)
foreach(name zlib protobuf glog gflags xxhash cryptopp onnxruntime paddle2onnx)
  include_directories(${third}/${name}/include)
  link_directories(${third}/${name}/lib)
endforeach()
link_directories(${PADDLE_LIB}/paddle/lib)

if(WITH_STATIC_LIB)
  set(libraries ${PADDLE_LIB}/paddle/lib/libpaddle_inference.a)
else()
  set(libraries ${PADDLE_LIB}/paddle/lib/libpaddle_inference.so)
endif()

if(WITH_MKL)
  string(APPEND CMAKE_CXX_FLAGS " -fopenmp")
  list(APPEND libraries ${third}/mklml/lib/libmklml_intel.so ${third}/mklml/lib/libiomp5.so)
  execute_process(COMMAND cp -r ${third}/mklml/lib/libmklml_intel.so ${SYSTEM_LIB})
  if(EXISTS ${third}/onednn)
    list(APPEND libraries ${third}/onednn/lib/libmkldnn.so.0 ${third}/onednn/lib/libdnnl.so.3)
  endif()
else()
  list(APPEND libraries ${third}/openblas/lib/libopenblas.a)
endif()

add_executable(host host.cc)
target_link_libraries(host ${libraries} glog gflags protobuf z xxhash cryptopp
                      ${PADDLE_LIB}/paddle/lib/libphi.so ${PADDLE_LIB}/paddle/lib/libcommon.so
                      "-ldl -lrt -lgomp -lz -lm -lpthread")

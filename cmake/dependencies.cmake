# Third-party libraries, all from the system. tools/setup.sh installs them.

find_package(Threads REQUIRED)
find_package(Protobuf REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(hwy 1.0 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

if(PADDLE_OPS_BUILD_TOOLS)
  find_package(gflags REQUIRED)
  find_library(PADDLE_OPS_GLOG glog REQUIRED)
endif()
if(PADDLE_OPS_BUILD_TESTS)
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
endif()

# Builds as part of paddle-ops, or alone against an installed one.
cmake_minimum_required(VERSION 3.22)
project(Ocr LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(PaddleOps REQUIRED)
  set(required REQUIRED)
endif()

# Debian has OpenCV's CMake package only with all of its modules.
find_path(OCR_OPENCV_INCLUDE opencv2/imgcodecs.hpp PATH_SUFFIXES opencv4 ${required})
set(libraries "")
foreach(name opencv_core opencv_imgproc opencv_imgcodecs yaml-cpp)
  find_library(OCR_${name} ${name} ${required})
  list(APPEND libraries ${OCR_${name}})
endforeach()
if(NOT OCR_OPENCV_INCLUDE OR libraries MATCHES NOTFOUND)
  message(STATUS "The OCR example is not built: it needs OpenCV and yaml-cpp")
  return()
endif()

add_executable(ocr detection.cc main.cc planes.cc recognition.cc)
target_include_directories(ocr SYSTEM PRIVATE ${OCR_OPENCV_INCLUDE})
target_link_libraries(ocr PRIVATE PaddleOps::paddle_ops ${libraries})

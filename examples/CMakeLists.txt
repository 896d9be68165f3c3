foreach(example predict build_program pipeline train_classifier fine_tune)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE PaddleOps::paddle_ops)
endforeach()

add_library(gap_op MODULE gap_op.cc)
target_link_libraries(gap_op PRIVATE PaddleOps::paddle_ops)

add_subdirectory(ocr)

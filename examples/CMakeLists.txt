foreach(example predict build_program pipeline)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE PaddleOps::paddle_ops)
endforeach()

#ifndef PADDLE_OPS_TESTS_FUZZ_BASE_PROGRAMS_H_
#define PADDLE_OPS_TESTS_FUZZ_BASE_PROGRAMS_H_

#include <vector>

#include "paddle_ops/framework/paddle_ops.h"

namespace paddle_ops::fuzz {

// A program with no feeds or fetches, and what to give it and take from it.
struct BaseProgram {
  Program program;
  std::vector<std::pair<std::string, Tensor>> inputs;
  Strings outputs;
};

// Every operator case and recorded export, their backward passes, and programs
// for fusion, arrays, rank tables and tasks.
const std::vector<BaseProgram>& BasePrograms();

}  // namespace paddle_ops::fuzz

#endif  // PADDLE_OPS_TESTS_FUZZ_BASE_PROGRAMS_H_

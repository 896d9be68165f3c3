#ifndef PADDLE_OPS_TESTS_FUZZ_PROGRAM_MUTATOR_H_
#define PADDLE_OPS_TESTS_FUZZ_PROGRAM_MUTATOR_H_

// Turns bytes into a program that is nearly valid: two bytes pick one that the
// other tests run, and the rest are edits to its operators and inputs.
#include <string_view>

#include "paddle_ops/framework/paddle_ops.h"

namespace paddle_ops::fuzz {

struct Trial {
  Model model;
  ParameterMap inputs;
  Options options;
  bool may_not_end = false;
};

// It may throw an Error.
Trial MutatedTrial(std::string_view bytes);
// One for each program, with no edits.
Strings TrialSeeds();

}  // namespace paddle_ops::fuzz

#endif  // PADDLE_OPS_TESTS_FUZZ_PROGRAM_MUTATOR_H_

#ifndef PADDLE_OPS_FRAMEWORK_TRAINING_TRAINING_PROGRAM_H_
#define PADDLE_OPS_FRAMEWORK_TRAINING_TRAINING_PROGRAM_H_

// The programs that a Trainer runs and exports.

#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/training/train_options.h"

namespace paddle_ops {

struct TrainingProgram {
  // Fed in each step after the inputs, as float64, float64 and int64.
  static constexpr std::string_view kRate = "@learning_rate";
  static constexpr std::string_view kRows = "@rows";
  static constexpr std::string_view kSeed = "@seed";

  // It fetches the loss.
  Model model;
  std::vector<VarDesc> inputs;
  // The parameters that a step writes, and those of them that it writes before
  // its update begins.
  Strings state;
  Strings early_state;
};

// `model` has every parameter that it declares. With `fuses`, the program may
// have operators that only the CPU runs.
TrainingProgram BuildTrainingProgram(Model model, const TrainOptions& options,
                                     bool fuses);
// The forward operators of a training program that `output` needs, in test
// mode.
Program InferenceProgram(Program training, const std::string& output);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_TRAINING_TRAINING_PROGRAM_H_

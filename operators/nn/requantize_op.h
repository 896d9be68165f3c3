#ifndef PADDLE_OPS_OPERATORS_NN_REQUANTIZE_OP_H_
#define PADDLE_OPS_OPERATORS_NN_REQUANTIZE_OP_H_

#include <optional>
#include <string>
#include <vector>

#include "paddle_ops/framework/ir/program.h"
#include "paddle_ops/operators/compute/elementwise/requantize.h"

namespace paddle_ops {

// What the kernels of a @requantize need.
struct RequantizePlan {
  bool broadcasts = false;
  // It is set if there is one stage, which adds nothing and gives floats.
  std::optional<compute::RequantizeStage> lone_stage;
};

// The variables and stages of a @requantize. It needs `addend` if a stage adds.
struct RequantizeChain {
  // A stage that only scales joins the one before it, where that can take it.
  void Append(const compute::RequantizeStage& stage);
  OpDesc Writing(const std::string& out, bool gives_levels = false) const;

  std::string in;
  std::string addend;
  std::vector<compute::RequantizeStage> stages;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_NN_REQUANTIZE_OP_H_

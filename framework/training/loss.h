#ifndef PADDLE_OPS_FRAMEWORK_TRAINING_LOSS_H_
#define PADDLE_OPS_FRAMEWORK_TRAINING_LOSS_H_

// The loss of a training program. These functions borrow the block, and keep no
// state.

#include <string>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// Gives "@loss", and returns the labels' declaration. Where the model ends in a
// softmax or a sigmoid, the loss takes that operator's input, which is exact.
VarDesc AppendLoss(BlockDesc& main, const std::string& kind,
                   const std::string& output);

// Whether that variable is the result of `reduce_sum`, or a copy of one.
bool IsSum(const BlockDesc& main, const std::string& loss);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_TRAINING_LOSS_H_

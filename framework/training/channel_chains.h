#ifndef PADDLE_OPS_FRAMEWORK_TRAINING_CHANNEL_CHAINS_H_
#define PADDLE_OPS_FRAMEWORK_TRAINING_CHANNEL_CHAINS_H_

#include <string>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// Makes one operator of the biases, scales, batch norm in test mode and
// activation that follow a float32 convolution, where some of their parameters
// or its filter are among the sorted `trained`. It comes before the backward
// pass, which then keeps and reads two images for each layer, however long the
// chain. `loss` is declared.
void FuseChannelChains(Model& model, const Strings& trained,
                       const std::string& loss);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_TRAINING_CHANNEL_CHAINS_H_

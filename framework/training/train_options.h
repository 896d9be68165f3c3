
#ifndef PADDLE_OPS_FRAMEWORK_TRAINING_TRAIN_OPTIONS_H_
#define PADDLE_OPS_FRAMEWORK_TRAINING_TRAIN_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

struct TrainOptions {
  // cross_entropy, soft_cross_entropy, binary_cross_entropy, mse, l1 or ctc.
  // With a start-up program, the variable that holds the loss.
  std::string loss = "cross_entropy";
  // The variable that the loss compares with the labels; by default the first
  // fetch. With a start-up program, the one that Export() fetches.
  std::string output;
  // sgd, momentum, adam or adamw.
  std::string optimizer = "adam";
  double learning_rate = 1e-3;
  double momentum = 0.9;
  // For adamw its own decay, and for the others an L2 penalty's factor.
  double weight_decay = 0;
  // Shell patterns for the names of the parameters to train. None means all
  // that the model does not mark as frozen.
  Strings parameters;
  // Turns dropout on, and makes each batch norm whose scale is trained use and
  // update the batch's statistics. Otherwise they stay as they were exported.
  bool train_mode = false;
  // For dropout and for the start-up program.
  int64_t seed = 0;
  // If set, the model's program already has its loss, backward pass and
  // optimiser, and this gives the parameters that the model lacks.
  std::optional<Program> startup;
  // Averages over the processes of JoinJob(), each of which must then make the
  // same calls, with its own shard of each batch.
  bool distributed = false;
  // If positive, the gradients are scaled together so that their L2 norm is at
  // most this. That follows the average over a job, and precedes the L2
  // penalty.
  double clip_norm = 0;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_TRAINING_TRAIN_OPTIONS_H_

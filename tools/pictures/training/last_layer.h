#ifndef PADDLE_OPS_TOOLS_PICTURES_TRAINING_LAST_LAYER_H_
#define PADDLE_OPS_TOOLS_PICTURES_TRAINING_LAST_LAYER_H_

#include <cstdint>
#include <string>

#include "paddle_ops/framework/paddle_ops.h"

namespace paddle_ops::runner {

// Gives the model's first output a class for each of `origins`, which is that
// class's number among the `old_classes`, or -1 for a new one. Throws if the
// classes change and the output does not come from a linear layer.
//
// `pir` is the text of the model's program if that is Paddle 3's JSON, and is
// otherwise empty. It gets the same change.
void ChangeClasses(int64_t old_classes, const Ints& origins, Model& model,
                   std::string& pir);

// Throws unless the model gives a softmax's probabilities, or their logits.
void RequireOneOfClasses(const Program& program);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_TRAINING_LAST_LAYER_H_

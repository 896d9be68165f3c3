#ifndef PADDLE_OPS_OPERATORS_SEQUENCE_LOD_RESET_OP_H_
#define PADDLE_OPS_OPERATORS_SEQUENCE_LOD_RESET_OP_H_

#include <optional>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

struct LodResetPlan {
  // It is not known until the run if the offsets are the elements of Y.
  std::optional<TensorMeta> result;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_SEQUENCE_LOD_RESET_OP_H_

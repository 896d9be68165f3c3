#ifndef PADDLE_OPS_OPERATORS_MATH_SUM_OP_H_
#define PADDLE_OPS_OPERATORS_MATH_SUM_OP_H_

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

struct SumPlan {
  // The inputs that are not empty.
  Inputs terms;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_MATH_SUM_OP_H_

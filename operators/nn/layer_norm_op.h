#ifndef PADDLE_OPS_OPERATORS_NN_LAYER_NORM_OP_H_
#define PADDLE_OPS_OPERATORS_NN_LAYER_NORM_OP_H_

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"

namespace paddle_ops {

struct LayerNorm {
  Input x;
  Input scale;
  Input bias;
  Output y;
  float epsilon = 1e-5F;
  int begin_norm_axis = 1;

  void Describe(Schema& s);
  compute::AxisSplit Infer(InferContext& c) const;
  // The rows of a tensor of that shape. It checks the parameters against them.
  compute::AxisSplit Split(const InferContext& c, const Shape& shape) const;
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_NN_LAYER_NORM_OP_H_

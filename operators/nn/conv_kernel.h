// What the device's kernels of the plain and the fused convolutions share.

#ifndef PADDLE_OPS_OPERATORS_NN_CONV_KERNEL_H_
#define PADDLE_OPS_OPERATORS_NN_CONV_KERNEL_H_

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/cuda/convolution.h"
#include "paddle_ops/operators/nn/conv_ops.h"

namespace paddle_ops::cuda {

template <class ConvOp>
struct ConvKernelBase {
  using Op = ConvOp;

  void Prepare(const Op& op, PrepareContext& c) {
    has_constant_filter = c.Constant(op.filter) != nullptr;
  }
  Convolution ConvolutionFor(const ConvBase& op, const InferContext& c,
                             const compute::ConvShape& shape) const {
    return {{shape, op.geometry.rank, c[op.input].dtype(),
             op.geometry.transposed, op.geometry.layout.channels_last()},
            has_constant_filter};
  }

  bool has_constant_filter = false;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_NN_CONV_KERNEL_H_

#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/nn/conv_kernel.h"

namespace paddle_ops::cuda {
namespace {

struct ConvKernel : ConvKernelBase<Conv> {
  using Plan = Convolution;

  std::optional<Plan> Specialize(const Op& op, const InferContext& c,
                                 const compute::ConvShape& shape) const {
    return ConvolutionFor(op, c, shape);
  }
  void Run(const Op& op, KernelContext& c, const Plan& convolution) const {
    convolution.Run(c, ReadFloats(c, op.input), ReadFloats(c, op.filter),
                    WriteFloats(c, op.output));
  }
};

}  // namespace

void RegisterConvKernels(OpRegistry& r) {
  for (const char* type :
       {"conv2d", "depthwise_conv2d", "conv3d", "conv2d_transpose",
        "depthwise_conv2d_transpose", "conv3d_transpose"})
    r.Add(KernelDef<ConvKernel>(type, kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

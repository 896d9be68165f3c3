#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/nn/conv_kernel.h"
#include "paddle_ops/operators/nn/fused_conv_ops.h"

namespace paddle_ops::cuda {
namespace {

struct FusedConvKernel : ConvKernelBase<FusedConv> {
  struct Plan {
    Convolution convolution;
    compute::AxisSplit channels;
    ResidualPlan residual;
  };

  // Only the CPU's passes change the layout on the way.
  std::optional<Plan> Specialize(const Op& op, const InferContext& c,
                                 const Op::Plan& plan) const {
    if (op.gives_channels_last != op.geometry.layout.channels_last())
      return std::nullopt;
    return Plan{ConvolutionFor(op, c, plan.shape),
                {1, plan.shape.out_channels,
                 op.gives_channels_last ? 1 : plan.shape.out_pixels()},
                plan.residual};
  }
  void Run(const Op& op, KernelContext& c, const Plan& plan) const {
    MultiplyWithResidual(
        c, plan.residual,
        {ReadFloats(c, op.bias), plan.channels, ReadFloats(c, op.residual),
         op.activation},
        op.output, [&](const Epilogue& epilogue, FloatWriter out) {
          plan.convolution.Run(c, ReadFloats(c, op.input),
                               ReadFloats(c, op.filter), out, epilogue);
        });
  }
};

}  // namespace

void RegisterFusedConvKernels(OpRegistry& r) {
  for (const char* type : {"@fused_conv2d", "@fused_conv2d_transpose"})
    r.Add(KernelDef<FusedConvKernel>(type, kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

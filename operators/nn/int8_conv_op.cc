#include <cstddef>
#include <cstdint>
#include <memory>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/nn/fused_conv_ops.h"

namespace paddle_ops {
namespace {

// Its result is NHWC, and its filter is a constant. It has one group, or is
// depthwise.
struct Int8Conv : FusedConv {
  Input scales;
  bool has_negatives = true;  // Whether a level of the input may be negative.
  std::shared_ptr<const compute::PackedConv2d<int8_t, float>> levels;

  void Describe(Schema& s) {
    FusedConv::Describe(s);
    s.In("Scales", scales);
    s.Attr("has_negatives", has_negatives);
  }
  void Prepare(PrepareContext& c) {
    const Tensor* constant = c.Constant(filter);
    Require(constant != nullptr && gives_channels_last,
            "it needs a constant filter and an NHWC result");
    const compute::ConvShape shape = geometry.FromFilter(constant->shape());
    const int8_t* data = constant->data<int8_t>();
    Require(shape.groups == 1 || shape.IsDepthwise(),
            "it takes no groups of several channels");
    levels = shape.groups > 1
                 ? compute::PackDepthwiseConv2d(shape, data)
                 : compute::PackNarrowConv2d(
                       shape, data, compute::BestInt8Kernels(has_negatives));
    c.Release(filter);
  }
  Plan Infer(InferContext& c) const {
    const Plan plan = FusedConv::Infer(c);
    Require(c[scales].numel() == plan.shape.out_channels,
            "Scales must have one value for each channel");
    return plan;
  }
  bool UseRows(const InferContext& c, const Plan& plan, RowUse& use) const {
    return UseRowsWithin(
        levels->Limits(plan.shape, !geometry.layout.channels_last()), c, plan,
        use);
  }
  void Run(KernelContext& c, const Plan& plan) const {
    const bool channels_first = !geometry.layout.channels_last();
    RunWithResidual(
        c, plan.residual,
        {c.Read<float>(bias), c.Read<float>(residual), activation,
         c.Read<float>(scales)},
        output, [&](const compute::Epilogue& epilogue, float* out) {
          const size_t bytes =
              levels->ScratchBytes(plan.shape, channels_first, c.pool().size());
          levels->Run(
              plan.shape, c.Read<int8_t>(input), channels_first, epilogue, out,
              c.Scratch<std::byte>(static_cast<int64_t>(bytes)), c.pool());
        });
  }
};

}  // namespace

void RegisterInt8Conv(OpRegistry& r) {
  r.Add(OpDef<Int8Conv>("@int8_conv2d",
                        "@fused_conv2d of int8 levels, whose exact sums are "
                        "multiplied by Scales.")
            .SharedKernel(DType::kInt8)
            .Trait(kByRows)
            .Internal());
}

}  // namespace paddle_ops

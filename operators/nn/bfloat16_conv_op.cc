#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/nn/fused_conv_ops.h"

namespace paddle_ops {
namespace {

// Its input is NHWC, it has one group, and its filter is a constant.
struct Bfloat16Conv : FusedConv {
  void Prepare(PrepareContext& c) {
    const Tensor* constant = c.Constant(filter);
    Require(constant != nullptr && geometry.groups == 1,
            "it needs a constant filter and one group");
    packed = compute::PackNarrowConv2d(
        geometry.FromFilter(constant->shape()), constant->data<float>(),
        compute::SupportedBfloat16Kernels().back());
    c.Release(filter);
  }
};

}  // namespace

void RegisterBfloat16Conv(OpRegistry& r) {
  r.Add(OpDef<Bfloat16Conv>(
            "@bfloat16_conv2d",
            "@fused_conv2d of operands that it rounds to bfloat16. "
            "Its sums are float32.")
            .SharedKernel(DType::kFloat32)
            .Trait(kByRows)
            .Internal());
}

}  // namespace paddle_ops

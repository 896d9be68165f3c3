#include "paddle_ops/operators/nn/affine_channel_op.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/nn/channel_norm.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

void AffineChannel::Describe(Schema& s) {
  ChannelNorm::Describe(s, "Out");
  s.input("X").Image().PerSample();
  s.output("Out").Image();
}

compute::AxisSplit AffineChannel::Infer(InferContext& c) const {
  return InferWith(c, {});
}

template <class T>
void AffineChannel::Run(KernelContext& c,
                        const compute::AxisSplit& split) const {
  Apply<T>(
      c, split, 0, split.outer,
      [](int64_t /*channel*/) { return std::pair(0.0, 1.0); }, 0);
}

void RegisterAffineChannel(OpRegistry& r) {
  r.Add(OpDef<AffineChannel>("affine_channel", "X Scale + Bias, by channel.")
            .Trait([](const AffineChannel& op) {
              return std::optional(traits::ChannelAffine{
                  op.layout.channels_last(), op.scale, op.bias});
            })
            .Kernels(kFloats)
            .InCudaModule(kDeviceFloats)
            .Trait(kKeepsRange));
}

}  // namespace paddle_ops

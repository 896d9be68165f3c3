#include "paddle_ops/operators/nn/layer_norm_op.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/nn/norm_grad.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

void LayerNorm::Describe(Schema& s) {
  s.In("X", x);
  s.In("Scale", scale).Optional();
  s.In("Bias", bias).Optional();
  s.Out("Y", y).MayReuse(x);
  s.Attr("epsilon", epsilon);
  s.Attr("begin_norm_axis", begin_norm_axis);
}

compute::AxisSplit LayerNorm::Infer(InferContext& c) const {
  c.Set(y, c[x]);
  return Split(c, c[x].shape());
}

compute::AxisSplit LayerNorm::Split(const InferContext& c,
                                    const Shape& shape) const {
  const int axis = NormalizeAxis(begin_norm_axis, shape.rank());
  const compute::AxisSplit split{shape.Product(0, axis),
                                 shape.Product(axis, shape.rank())};
  for (const Input input : {scale, bias})
    Require(!input || c[input].numel() == split.extent,
            "Scale and Bias must have ", split.extent, " values");
  return split;
}

template <class T>
void LayerNorm::Run(KernelContext& c, const compute::AxisSplit& split) const {
  const T* in = c.Read<T>(x);
  const T* factors = c.Read<T>(scale);
  const T* shifts = c.Read<T>(bias);
  T* out = c.Write<T>(y);
  if constexpr (std::is_same_v<T, float>) {
    compute::LayerNorm(split.outer, split.extent, in, factors, shifts, epsilon,
                       out, c.pool());
  } else {
    for (int64_t row = 0; row < split.outer; ++row, in += split.extent) {
      const auto [mean, variance] = Moments(in, 1, 0, split.extent);
      for (int64_t i = 0; i < split.extent; ++i)
        *out++ = (in[i] - mean) / std::sqrt(variance + epsilon) *
                     (scale ? factors[i] : 1) +
                 (bias ? shifts[i] : 0);
    }
  }
}

void RegisterLayerNorm(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<LayerNorm>("layer_norm",
                       "Normalises over the dims from begin_norm_axis on.")
          .Kernels(kFloats)
          .Trait([](const LayerNorm& op) {
            return std::optional(traits::LayerNormalization{op.scale, op.bias});
          })
          .InCudaModule(kDeviceFloats)
          .Trait(kKeepsRange),
      NormGrad<LayerNorm>());

  r.Add(PirForm{.name = "layer_norm",
                .operands = {"X", "Scale", "Bias"},
                .results = {"Y"},
                .renamed = {{"data_format", "data_layout"}}});
}

}  // namespace paddle_ops

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/nn/norm_grad.h"

namespace paddle_ops {
namespace {

struct RmsNorm {
  bool centres = false;
  Input x;
  // Before 3.3 this is a bias that is added first, and `norm_weight` scales.
  Input second;
  Input residual;
  Input norm_weight;
  Input norm_bias;
  Output y;
  Output sum;
  double epsilon = 1e-5;
  double residual_alpha = 1;
  std::optional<int> begin_norm_axis;
  Ints normalized_shape;
  float quant_scale = 0;

  void Describe(Schema& s) {
    s.In("x", x);
    s.In("scale", second).Alias("bias").Optional();
    s.In("residual", residual).Optional();
    s.In("norm_weight", norm_weight).Optional();
    s.In("norm_bias", norm_bias).Optional();
    s.Out("y", y).Alias("out");
    s.Out("residual_out", sum).IfRead();
    s.Attr("epsilon", epsilon);
    s.Attr("begin_norm_axis", begin_norm_axis);
    s.Attr("normalized_shape", normalized_shape);
    s.Attr("quant_scale", quant_scale);
    if (centres) s.Attr("residual_alpha", residual_alpha);
  }
  void Bind(BindContext& /*c*/) const {
    if (quant_scale > 0 || (sum && !residual) || (centres && !norm_weight))
      Fail(ErrorCode::kUnsupported,
           "it cannot quantise its result, give its variance, or centre "
           "without norm_weight");
  }
  int64_t Infer(InferContext& c) const {
    const Shape& shape = c[x].shape();
    const int axis =
        NormalizeAxis(begin_norm_axis.value_or(-std::max(
                          static_cast<int>(normalized_shape.size()), 1)),
                      shape.rank());
    const int64_t extent = shape.Product(axis, shape.rank());
    for (const Input input : {second, norm_weight, norm_bias})
      Require(!input || c[input].numel() == extent, "each parameter must have ",
              extent, " values");
    Require(!residual || c[residual].shape() == shape,
            "residual must have the shape of x");
    c.Set(y, c[x]);
    c.Set(sum, c[x]);
    return extent;
  }
  template <class T>
  void Run(KernelContext& c, int64_t extent) const {
    const T* factors = c.Read<T>(norm_weight ? norm_weight : second);
    const T* biases = c.Read<T>(norm_weight ? second : Input());
    const T* shifts = c.Read<T>(norm_bias);
    const T* addends = c.Read<T>(residual);
    for (int64_t first = 0; first < c[x].numel(); first += extent) {
      T* row = c.Write<T>(y) + first;
      std::copy_n(c.Read<T>(x) + first, extent, row);
      for (int64_t i = 0; biases != nullptr && i < extent; ++i)
        row[i] += biases[i];
      for (int64_t i = 0; addends != nullptr && i < extent; ++i)
        row[i] += static_cast<T>(residual_alpha) * addends[first + i];
      if (sum) std::copy_n(row, extent, c.Write<T>(sum) + first);
      const auto [mean, variance] = Moments(row, 1, 0, extent);
      const double centre = centres ? mean : 0;
      const double inverse =
          1 / std::sqrt(variance + (centres ? 0 : mean * mean) + epsilon);
      for (int64_t i = 0; i < extent; ++i)
        row[i] = static_cast<T>((row[i] - centre) * inverse *
                                    (factors != nullptr ? factors[i] : 1) +
                                (shifts != nullptr ? shifts[i] : 0));
    }
  }
};

}  // namespace

void RegisterRmsNorm(OpRegistry& r) {
  r.Add(OpDef<RmsNorm>(
            "rms_norm",
            "Each row over its root mean square, times a weight. With "
            "norm_weight, scale is a bias that is added first, as residual is.")
            .Kernels(kFloats));
  r.Add(OpDef<RmsNorm>("fused_bias_residual_layernorm",
                       "The layer_norm of x + bias + residual_alpha residual.",
                       {.centres = true})
            .Kernels(kFloats));

  for (const auto& [name, type] :
       {std::pair("rms_norm", "rms_norm"),
        {"fused_rms_norm_quant", "rms_norm"},
        {"fused_rms_norm_ext", "rms_norm"},
        {"fast_rms_norm", "rms_norm"},
        {"fused_bias_residual_layernorm", "fused_bias_residual_layernorm"}})
    r.Add(PirForm{
        .name = name,
        .type = type,
        .operands = {"x", "scale", "residual", "norm_weight", "norm_bias"},
        .results = {"y", "residual_out"}});
}

}  // namespace paddle_ops

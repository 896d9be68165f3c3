#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/nn/quantizer.h"

namespace paddle_ops {
namespace {

using compute::AxisSplit;

struct LinearQuantize {
  bool dequantizes = false;
  Input x;
  Input scale;
  Output y;
  int quant_axis = 0;
  int bit_length = 8;
  int round_type = 0;
  std::optional<float> qmin;
  std::optional<float> qmax;
  bool is_test = true;
  bool only_observer = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Scale", scale);
    s.Unused({"ZeroPoint", "InAccum", "InState"});
    s.Out("Y", y);
    s.Attr("quant_axis", quant_axis);
    s.Attr("bit_length", bit_length);
    s.Attr("round_type", round_type);
    s.Attr("qmin", qmin);
    s.Attr("qmax", qmax);
    s.Attr("is_test", is_test);
    s.Attr("only_observer", only_observer);
  }
  float Top() const { return qmax ? *qmax : LargestLevel(bit_length); }
  float Bottom() const { return qmin.value_or(-Top() - 1); }
  std::optional<traits::Quantization> AsQuantization() const {
    if (only_observer || !is_test || quant_axis >= 0 ||
        !IsBitLength(bit_length) || !(Top() >= 1 && Bottom() <= 0) ||
        Top() != std::trunc(Top()) || Bottom() != std::trunc(Bottom()))
      return std::nullopt;
    return traits::Quantization{.scale = scale,
                                .bottom = round_type == 0 ? Bottom() : -Top(),
                                .top = Top(),
                                .halves_to_even = round_type == 0};
  }
  std::optional<traits::Dequantization> AsDequantization() const {
    if (!IsBitLength(bit_length)) return std::nullopt;
    if (only_observer) return traits::Dequantization();
    return traits::Dequantization{
        .scales = scale, .axis = std::max(quant_axis, -1), .range = Top()};
  }
  AxisSplit Infer(InferContext& c) const {
    if (!dequantizes && !is_test)
      Fail(ErrorCode::kUnsupported,
           "updating the scale, as in training, is not supported");
    const AxisSplit split = quant_axis >= 0
                                ? SplitAtAxis(c[x].shape(), quant_axis)
                                : AxisSplit{1, 1, c[x].numel()};
    Require(c[scale].numel() == split.extent, "Scale must have ", split.extent,
            " values");
    // An observer passes X on, and otherwise the result has the scale's dtype.
    const DType dtype = c[dequantizes && !only_observer ? scale : x].dtype();
    c.Set(y, IsFloat(dtype) ? dtype : DType::kFloat32, c[x].shape(), x);
    return split;
  }
  // Dtypes other than float32 are rare, so one loop in float64 serves them all.
  void DequantizeAnyDType(KernelContext& c, const AxisSplit& split) const {
    Tensor result(DType::kFloat64, c[x].shape());
    const auto levels = c.Values<double>(x);
    const auto scales = c.Values<double>(scale);
    ForEachElement(split, [&, top = Top(), to = result.mutable_data<double>()](
                              int64_t i, int64_t k) {
      to[i] = only_observer ? levels[i] : levels[i] * scales[k] / top;
    });
    c.device().Copy(c.WriteBytes(y), result.Cast(c[y].dtype()).raw_data(),
                    c[y].bytes());
  }
  // All the weights of a model may pass through this as it loads.
  template <class T>
  void Dequantize(KernelContext& c, const AxisSplit& split, float top) const {
    CountedVector<float> steps = c.Values<float>(scale);
    for (float& step : steps) step /= top;
    const T* in = c.Read<T>(x);
    auto* result = c.Write<float>(y);
    if ((!std::is_same_v<T, int8_t> && !std::is_same_v<T, float>) ||
        split.inner < 16) {
      return ForEachElement(split, [&](int64_t i, int64_t k) {
        result[i] = static_cast<float>(in[i]) * steps[k];
      });
    }
    for (int64_t run = 0; run < split.outer * split.extent; ++run) {
      const compute::RequantizeStage stage{
          .activation = {.post_scale = steps[run % split.extent]}};
      compute::Requantize({&stage, 1}, {in, sizeof(T) == 1}, {}, {result},
                          run * split.inner, (run + 1) * split.inner);
    }
  }
  template <class T>
  void Run(KernelContext& c, const AxisSplit& split) const {
    if (c[y].dtype() != DType::kFloat32) return DequantizeAnyDType(c, split);
    const float top = Top();
    if (dequantizes && !only_observer) return Dequantize<T>(c, split, top);
    const Quantizer quantize{top, Bottom(), round_type};
    ForEachElement(split, [&, in = c.Read<T>(x), scales = c.Read<float>(scale),
                           result = c.Write<float>(y)](int64_t i, int64_t k) {
      const auto value = static_cast<float>(in[i]);
      result[i] = only_observer ? value : quantize(value, scales[k]);
    });
  }
};

}  // namespace

void RegisterQuantizeLinear(OpRegistry& r) {
  r.Add(OpDef<LinearQuantize>(
            "quantize_linear",
            "Quantises X by Scale. ZeroPoint is ignored, as in Paddle.")
            .Trait([](const LinearQuantize& op) { return op.AsQuantization(); })
            .Trait([](const LinearQuantize& op) {
              return When(op.only_observer && op.is_test, traits::Copy());
            })
            .Kernels(Types<float>()));
  r.Add(
      OpDef<LinearQuantize>("dequantize_linear",
                            "Scales X back, to the dtype of Scale. ZeroPoint "
                            "is ignored, as in Paddle.",
                            {.dequantizes = true})
          .Trait([](const LinearQuantize& op) { return op.AsDequantization(); })
          .Kernels(Types<int8_t, uint8_t, int32_t, float, double>()));

  for (const char* name : {"quantize_linear", "dequantize_linear"})
    r.Add(PirForm{.name = name,
                  .operands = {"X", "Scale", "ZeroPoint", "", ""},
                  .results = {"Y"}});
}

}  // namespace paddle_ops

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct FillAny {
  Input x;
  Output out;
  std::optional<Number> value;
  float value_float = 0;
  int64_t value_int = 0;

  void Describe(Schema& s) {
    s.In("X", x).MetaOnly();
    s.Out("Out", out).MayReuse(x);
    s.Attr("value", value).From({"ValueTensor"});
    s.Attr("value_float", value_float);
    s.Attr("value_int", value_int);
  }
  Number ValueFor(DType dtype) const {
    return value.value_or(
        IsFloat(RealOf(dtype))
            ? Number{value_float}
            : Number{static_cast<double>(value_int), value_int});
  }
  void Infer(InferContext& c) const {
    Require(!std::isnan(ValueFor(c[x].dtype()).real),
            "the value must not be NaN");
    c.Set(out, c[x]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    c.device().Fill(c.Write<T>(out), c[out].numel(),
                    ValueFor(kDTypeOf<T>).template To<T>());
  }
};

struct FillAnyGrad {
  Input out_grad;
  Output x_grad;

  void Describe(Schema& s) {
    s.In("Out@GRAD", out_grad).MetaOnly();
    s.Out("X@GRAD", x_grad).Optional().MayReuse(out_grad);
  }
  void Infer(InferContext& c) const { c.Set(x_grad, c[out_grad]); }
  void Run(KernelContext& c) const {
    if (x_grad)
      c.device().Fill(c.WriteBytes(x_grad),
                      static_cast<int64_t>(c[x_grad].bytes()), std::byte{0});
  }
};

std::vector<OpDesc> FillAnyGradient(const OpDesc& forward) {
  return {{"fill_any_grad",
           {{"Out@GRAD", {GradName(forward.Output("Out"))}}},
           {{"X@GRAD", {GradName(forward.Input("X"))}}}}};
}

}  // namespace

void RegisterFillAny(OpRegistry& r) {
  r.Add(OpDef<FillAny>(
            "fill_any",
            "Out is X with every element set to value; without that, to "
            "value_float for floats and value_int otherwise. NaN is refused.")
            .Kernels(kEveryType)
            .Kernels(kComplexes)
            .AlsoOnDevice(kEveryType)
            .Gradient(FillAnyGradient));
  r.Add(OpDef<FillAnyGrad>("fill_any_grad",
                           "X@GRAD is zeros, shaped like Out@GRAD.")
            .IsGradient()
            .AnyDTypeAndPlace());

  r.Add(
      PirForm{.name = "fill", .type = "fill_any", .operands = {"X", "value"}});
}

}  // namespace paddle_ops

#include "paddle_ops/operators/tensor/set_value_op.h"

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/gradient/sums.h"
#include "paddle_ops/operators/tensor/slicing.h"

namespace paddle_ops {
namespace {

// Here `x` is the gradient of the result, and `out` that of the input.
struct SetValueGrad : SetValue {
  Output value_grad;

  void Describe(Schema& s) {
    Slicing::Describe(s, "Out@GRAD");
    s.In("ValueTensor", value).Optional().MetaOnly();
    s.Out("Input@GRAD", out).Optional().MayReuse(x);
    s.Out("ValueTensor@GRAD", value_grad).Optional();
    s.Attr("steps", steps).From({"StepsTensorList"});
    s.Attr("none_axes", none_axes);
  }
  compute::StridedCopy Infer(InferContext& c) const {
    Require(value || !value_grad, "ValueTensor is missing");
    const Window window = Select(c[x].shape());
    c.Set(out, c[x]);
    if (value) c.Set(value_grad, c[value]);
    const bool spreads = value && window.shape.NumElements() > 0;
    return {window.shape, window.strides,
            spreads ? ValueStrides(window.shape, c[value].shape())
                    : compute::Strides(),
            window.offset};
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedCopy& copy) const {
    if (value_grad) SumBack(c, copy, c.Read<T>(x), value_grad);
    if (!out) return;
    T* to = c.Write<T>(out);
    c.device().Copy(to, c.Read<T>(x), c[x].bytes());
    copy.loop().ForEach(0, copy.loop().size(), [&](const auto& at) {
      to[copy.to_offset() + at[0]] = 0;
    });
  }
};

}  // namespace

void RegisterSetValue(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<SetValue>(
          "set_value",
          "Input with a slice replaced by a value that broadcasts to it.")
          .SharedKernel(kEveryType)
          .SharedKernel(kComplexes)
          .InCudaModule(kStoredTypes),
      SetValueGrad());

  r.Add(PirForm{.name = "set_value",
                .operands = {"Input", "starts", "ends", "steps"}});
  r.Add(
      PirForm{.name = "set_value_with_tensor",
              .type = "set_value",
              .operands = {"Input", "ValueTensor", "starts", "ends", "steps"}});
}

}  // namespace paddle_ops

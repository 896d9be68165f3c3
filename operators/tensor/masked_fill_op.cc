#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct MaskedFill {
  Input x;
  Input mask;
  Input value;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x).Alias("x");
    s.In("Mask", mask).Alias("mask");
    s.In("Value", value).Alias("value");
    s.Out("Out", out).Alias("out").MayReuse(x);
  }
  compute::StridedLoop<4> Infer(InferContext& c) const {
    c.RequireSameDType(x, value);
    Require(c[mask].dtype() == DType::kBool, "Mask must be bool");
    const Shape shape = BroadcastShapes(
        c[x].shape(), BroadcastShapes(c[mask].shape(), c[value].shape()));
    c.Set(out, c[x].dtype(), shape, x);
    return BroadcastLoop(shape, c[mask].shape(), c[value].shape(),
                         c[x].shape());
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<4>& walk) const {
    const bool* chosen = c.Read<bool>(mask);
    const T* fill = c.Read<T>(value);
    const T* in = c.Read<T>(x);
    T* to = c.Write<T>(out);
    walk.ParallelForEach(c.pool(), [=](const auto& at) {
      to[at[0]] = chosen[at[1]] ? fill[at[2]] : in[at[3]];
    });
  }
};

}  // namespace

void RegisterMaskedFill(OpRegistry& r) {
  r.Add(OpDef<MaskedFill>(
            "masked_fill",
            "Value where Mask is true, and X elsewhere. All three broadcast.")
            .Kernels(kEveryType)
            .Kernels(kComplexes));

  r.Add(PirForm{.name = "masked_fill", .operands = {"X", "Mask", "Value"}});
}

}  // namespace paddle_ops

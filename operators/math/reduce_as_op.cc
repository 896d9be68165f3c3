#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct ReduceAs {
  Input x;
  Input target;
  Output out;

  void Describe(Schema& s) {
    s.In("x", x);
    s.In("target", target).MetaOnly();
    s.Out("out", out);
  }
  compute::StridedLoop<2> Infer(InferContext& c) const {
    Require(BroadcastShapes(c[x].shape(), c[target].shape()) == c[x].shape(),
            "shape ", c[target].shape(), " does not broadcast to ",
            c[x].shape());
    c.Set(out, IsFloat(c[x].dtype()) ? c[x].dtype() : DType::kInt64,
          c[target].shape());
    return BroadcastLoop(c[x].shape(), c[target].shape());
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<2>& walk) const {
    using Sum = std::conditional_t<kIsFloat<T>, double, int64_t>;
    const T* in = c.Read<T>(x);
    CountedVector<Sum> sums(c[out].numel());
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      sums[at[1]] = Add<Sum>(sums[at[1]], in[at[0]]);
    });
    std::ranges::copy(sums,
                      c.Write<std::conditional_t<kIsFloat<T>, T, Sum>>(out));
  }
};

}  // namespace

void RegisterReduceAs(OpRegistry& r) {
  r.Add(OpDef<ReduceAs>(
            "reduce_as",
            "Sums x down to the shape of target. Integers give int64.")
            .Kernels(kNumbers));

  r.Add(PirForm{
      .name = "reduce_as", .operands = {"x", "target"}, .results = {"out"}});
}

}  // namespace paddle_ops

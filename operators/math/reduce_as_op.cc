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
    const bool widens =
        c[x].dtype() == DType::kBool || c[x].dtype() == DType::kInt32;
    c.Set(out, widens ? DType::kInt64 : c[x].dtype(), c[target].shape());
    return BroadcastLoop(c[x].shape(), c[target].shape());
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<2>& walk) const {
    using Sum = std::conditional_t<
        std::is_integral_v<T>, int64_t,
        std::conditional_t<kIsComplex<T>, Complex128, double>>;
    using Result = std::conditional_t<
        std::is_same_v<T, bool> || std::is_same_v<T, int32_t>, int64_t, T>;
    const T* in = c.Read<T>(x);
    CountedVector<Sum> sums(c[out].numel());
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      sums[at[1]] = Add<Sum>(sums[at[1]], in[at[0]]);
    });
    std::ranges::transform(sums, c.Write<Result>(out),
                           ConvertElement<Result, Sum>);
  }
};

}  // namespace

void RegisterReduceAs(OpRegistry& r) {
  r.Add(OpDef<ReduceAs>(
            "reduce_as",
            "Sums x down to the shape of target. Bools and int32 give int64.")
            .Kernels(kNumbers)
            .Kernels(Types<bool, uint8_t, int8_t, int16_t>())
            .Kernels(kComplexes));

  r.Add(PirForm{
      .name = "reduce_as", .operands = {"x", "target"}, .results = {"out"}});
}

}  // namespace paddle_ops

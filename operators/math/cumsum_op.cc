#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

struct Cumsum {
  Input x;
  Output out;
  int axis = -1;
  bool flatten = false;
  bool exclusive = false;
  bool reverse = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out).MayReuse(x);
    s.Attr("axis", axis);
    s.Attr("flatten", flatten);
    s.Attr("exclusive", exclusive);
    s.Attr("reverse", reverse);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    const Shape shape = flatten ? Shape{c[x].numel()} : c[x].shape();
    c.Set(out, c[x].dtype(), shape, x);
    return SplitAtAxis(shape, flatten ? 0 : axis);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    ForEachAlongAxis(split, [&, in = c.Read<T>(x), result = c.Write<T>(out)](
                                int64_t first, int64_t /*index*/) {
      T total = 0;
      for (int64_t i = 0; i < split.extent; ++i) {
        const int64_t at =
            first + (reverse ? split.extent - 1 - i : i) * split.inner;
        const T before = std::exchange(total, Add(total, in[at]));
        result[at] = exclusive ? before : total;
      }
    });
  }
};

// The same sums from the other end.
struct CumsumGrad : GradOf<Cumsum> {
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    Cumsum{out_grad, x_grad, axis, flatten, exclusive, !reverse}.Run<T>(c,
                                                                        split);
  }
};

}  // namespace

void RegisterCumsum(OpRegistry& r) {
  AddWithGradient(r,
                  OpDef<Cumsum>("cumsum", "Running sums along an axis.")
                      .Kernels(Types<uint8_t, int8_t, int16_t, int32_t, int64_t,
                                     float, double>())
                      .Kernels(kComplexes),
                  CumsumGrad());

  r.Add(PirForm{.name = "cumsum", .operands = {"X", "axis"}});
}

}  // namespace paddle_ops

#include <cstdint>
#include <limits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/loss/log_sum.h"
#include "paddle_ops/operators/math/axis_split.h"

namespace paddle_ops {
namespace {

struct LogCumSumExp {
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
    const T* in = c.Read<T>(x);
    T* to = c.Write<T>(out);
    ForEachAlongAxis(split, [&](int64_t first, int64_t /*run*/) {
      // Paddle's empty sum is the lowest float.
      double sum = std::numeric_limits<T>::lowest();
      for (int64_t i = 0; i < split.extent; ++i) {
        const int64_t at =
            first + (reverse ? split.extent - 1 - i : i) * split.inner;
        const double next = LogSum(sum, in[at]);
        to[at] = static_cast<T>(exclusive ? sum : next);
        sum = next;
      }
    });
  }
};

}  // namespace

void RegisterLogcumsumexp(OpRegistry& r) {
  r.Add(OpDef<LogCumSumExp>(
            "logcumsumexp",
            "The logarithm of the running sums of exp(X) along an axis.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "logcumsumexp"});
}

}  // namespace paddle_ops

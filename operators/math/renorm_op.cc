#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

struct Renorm {
  Input x;
  Output out;
  double p = 2;
  int axis = -1;
  double max_norm = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("p", p);
    s.Attr("axis", axis);
    s.Attr("max_norm", max_norm);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    c.Set(out, c[x]);
    return SplitAtAxis(c[x].shape(), axis);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const T* in = c.Read<T>(x);
    T* to = c.Write<T>(out);
    CountedVector<double> factors(split.extent);
    const auto factor = [&](int64_t i) -> double& {
      return factors[i / split.inner % split.extent];
    };
    StopPoller poller;
    for (int64_t i = 0; i < c[x].numel(); ++i) {
      poller.Count();
      factor(i) += Power<double>(std::abs(in[i]), p);
    }
    for (double& sum : factors) {
      const double norm = std::pow(sum, 1 / p);
      sum = norm > max_norm ? max_norm / norm : 1;
    }
    for (int64_t i = 0; i < c[x].numel(); ++i)
      to[i] = static_cast<T>(in[i] * factor(i));
  }
};

}  // namespace

void RegisterRenorm(OpRegistry& r) {
  r.Add(
      OpDef<Renorm>(
          "renorm",
          "Scales down each slice along an axis whose p-norm passes max_norm.")
          .Kernels(kFloats));

  r.Add(PirForm{.name = "renorm"});
}

}  // namespace paddle_ops

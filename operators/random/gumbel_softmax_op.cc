#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/random/engine.h"

namespace paddle_ops {
namespace {

struct GumbelSoftmax {
  Input x;
  Output out;
  double temperature = 1;
  bool hard = false;
  int axis = -1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("temperature", temperature);
    s.Attr("hard", hard);
    s.Attr("axis", axis);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    Require(temperature > 0, "the temperature must be positive");
    c.Set(out, c[x]);
    return SplitAtAxis(c[x].shape(), axis);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    if (split.extent == 0) return;
    std::mt19937_64 engine = MakeEngine(c);
    std::extreme_value_distribution<double> gumbel;
    const T* in = c.Read<T>(x);
    T* to = c.Write<T>(out);
    CountedVector<double> scores(split.extent);
    ForEachAlongAxis(split, [&](int64_t first, int64_t /*run*/) {
      for (int64_t i = 0; i < split.extent; ++i)
        scores[i] =
            (in[first + i * split.inner] + gumbel(engine)) / temperature;
      const int64_t best = std::ranges::max_element(scores) - scores.begin();
      const double top = scores[best];
      double sum = 0;
      for (double& score : scores) sum += score = std::exp(score - top);
      for (int64_t i = 0; i < split.extent; ++i)
        to[first + i * split.inner] = static_cast<T>(
            hard ? static_cast<double>(i == best) : scores[i] / sum);
    });
  }
};

}  // namespace

void RegisterGumbelSoftmax(OpRegistry& r) {
  r.Add(OpDef<GumbelSoftmax>("gumbel_softmax",
                             "The softmax of X plus Gumbel noise, over the "
                             "temperature. With hard, it is 1 at the largest.")
            .Kernels(kFloats)
            .SideEffects());

  r.Add(PirForm{.name = "gumbel_softmax"});
}

}  // namespace paddle_ops

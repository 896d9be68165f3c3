#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/random/engine.h"

namespace paddle_ops {
namespace {

struct Multinomial {
  Input x;
  Output out;
  int64_t num_samples = 1;
  bool replacement = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("num_samples", num_samples);
    s.Attr("replacement", replacement);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    Require((c[x].rank() == 1 || c[x].rank() == 2) && num_samples > 0,
            "X must have rank 1 or 2, and num_samples be positive");
    Shape shape = c[x].shape();
    shape[shape.rank() - 1] = num_samples;
    c.Set(out, DType::kInt64, shape);
    return SplitAtAxis(c[x].shape(), -1);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    std::mt19937_64 engine = MakeEngine(c);
    // Each class that can be drawn has a key, and its index.
    using Class = std::pair<double, int64_t>;
    CountedVector<Class> classes;
    const bool is_independent = replacement || num_samples == 1;
    ForEachAlongAxis(split, [&](int64_t first, int64_t row) {
      const T* weights = c.Read<T>(x) + first;
      int64_t* to = c.Write<int64_t>(out) + row * num_samples;
      classes.clear();
      double total = 0;
      for (int64_t i = 0; i < split.extent; ++i) {
        Require(weights[i] >= 0 && std::isfinite(weights[i]),
                "a weight is negative or not finite");
        total += weights[i];
        // The order of exponential arrivals is that of draws without
        // replacement.
        if (weights[i] > 0)
          classes.emplace_back(
              is_independent
                  ? total
                  : std::exponential_distribution<double>(weights[i])(engine),
              i);
      }
      Require(std::ssize(classes) >= (is_independent ? 1 : num_samples),
              "too few classes have a positive weight");
      if (!is_independent)
        std::ranges::partial_sort(classes, classes.begin() + num_samples);
      std::uniform_real_distribution<double> uniform;
      for (int64_t i = 0; i < num_samples; ++i) {
        to[i] = !is_independent
                    ? classes[i].second
                    : std::ranges::upper_bound(
                          classes.begin(), classes.end() - 1,
                          total * uniform(engine), {}, &Class::first)
                          ->second;
      }
    });
  }
};

}  // namespace

void RegisterMultinomial(OpRegistry& r) {
  r.Add(OpDef<Multinomial>(
            "multinomial",
            "Draws classes in proportion to the weights in each row.")
            .Kernels(kFloats)
            .SideEffects()
            .Gradient(NoGradient));

  r.Add(PirForm{.name = "multinomial", .operands = {"X", "num_samples"}});
}

}  // namespace paddle_ops

#include <cstdint>
#include <random>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/random/engine.h"

namespace paddle_ops {
namespace {

// Each element is the parameter of a distribution of its own.
struct Draw {
  enum class Law { kBernoulli, kPoisson, kGamma, kBinomial };
  // The standard distributions are slow or overflow past it.
  static constexpr double kMostCount = 1e15;

  Law law = Law::kBernoulli;
  Input x;
  Input probability;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x).Alias(law == Law::kBinomial ? "count" : "x");
    if (law == Law::kBinomial) s.In("prob", probability);
    s.Out("Out", out).Alias("out");
  }
  void Infer(InferContext& c) const {
    Require(!probability || c[probability].shape() == c[x].shape(),
            "prob must have the shape of count");
    c.Set(out, probability ? DType::kInt64 : c[x].dtype(), c[x].shape(), x);
  }
  double Sample(double value, double chance, std::mt19937_64& engine) const {
    Require(value >= 0 && value <= (law == Law::kBernoulli ? 1 : kMostCount) &&
                chance >= 0 && chance <= 1,
            "a parameter of the distribution is out of range");
    if (value == 0) return 0;
    if (law == Law::kBernoulli)
      return static_cast<double>(std::bernoulli_distribution(value)(engine));
    if (law == Law::kGamma)
      return std::gamma_distribution<double>(value)(engine);
    return static_cast<double>(
        law == Law::kPoisson
            ? std::poisson_distribution<int64_t>(value)(engine)
            : std::binomial_distribution<int64_t>(static_cast<int64_t>(value),
                                                  chance)(engine));
  }
  template <class T>
  void Run(KernelContext& c) const {
    std::mt19937_64 engine = MakeEngine(c);
    const T* values = c.Read<T>(x);
    const T* chances = c.Read<T>(probability);
    StopPoller poller;
    for (int64_t i = 0; i < c[x].numel(); ++i) {
      poller.Count(64);
      if (probability) {
        c.Write<int64_t>(out)[i] =
            static_cast<int64_t>(Sample(values[i], chances[i], engine));
      } else {
        c.Write<T>(out)[i] = static_cast<T>(Sample(values[i], 0, engine));
      }
    }
  }
};

}  // namespace

void RegisterDraw(OpRegistry& r) {
  using enum Draw::Law;
  const auto add = [&](const char* type, const char* summary, Draw::Law law) {
    r.Add(OpDef<Draw>(type, summary, {.law = law})
              .Kernels(kFloats)
              .SideEffects()
              .Gradient(NoGradient));
  };
  add("bernoulli", "1 with the probability X, and otherwise 0.", kBernoulli);
  add("poisson", "A Poisson count of the rate X.", kPoisson);
  add("standard_gamma", "A gamma value of the shape X.", kGamma);
  add("binomial", "The successes in X trials of the probability prob.",
      kBinomial);

  for (const char* name : {"bernoulli", "poisson", "standard_gamma"})
    r.Add(PirForm{.name = name});
  r.Add(PirForm{.name = "binomial", .operands = {"X", "prob"}});
}

}  // namespace paddle_ops

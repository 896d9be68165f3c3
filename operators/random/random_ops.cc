#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <span>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/random/engine.h"

namespace paddle_ops {

namespace {

struct Random {
  enum class Kind { kUniform, kGaussian, kTruncated };

  Kind kind = Kind::kUniform;
  double first = -1;  // min or mean
  double second = 1;  // max or std
  Output out;
  Ints shape;
  DType dtype = DType::kFloat32;
  int64_t seed = 0;

  void Describe(Schema& s) {
    s.Out("Out", out);
    s.Attr("shape", shape).From({"ShapeTensor", "ShapeTensorList"});
    s.Attr(kind == Kind::kUniform ? "min" : "mean", first);
    s.Attr(kind == Kind::kUniform ? "max" : "std", second);
    s.Attr("dtype", dtype);
    s.Attr("seed", seed);
    if (kind == Kind::kUniform) s.Neutral("diag_num", 0);
    if (kind != Kind::kTruncated) return;
    s.Neutral("a", -2);
    s.Neutral("b", 2);
  }
  void Infer(InferContext& c) const { c.Set(out, dtype, Shape(shape)); }
  template <class T>
  void Run(KernelContext& c) const {
    std::mt19937_64 engine = MakeEngine(c, seed);
    std::normal_distribution<double> normal;
    std::uniform_real_distribution<double> uniform;
    const auto draw = [&] {
      if (kind == Kind::kUniform)
        return first + (second - first) * uniform(engine);
      double z = normal(engine);
      while (kind == Kind::kTruncated && std::abs(z) > 2) z = normal(engine);
      return first + second * z;
    };
    StopPoller poller;
    for (T& value : std::span(c.Write<T>(out), c[out].numel())) {
      poller.Count();
      if constexpr (kIsComplex<T>) {
        // The two parts of a normal value share its variance.
        const auto part = [&] {
          return kind == Kind::kUniform
                     ? draw()
                     : first + (draw() - first) / std::numbers::sqrt2;
        };
        value = static_cast<T>(Complex128{part(), part()});
      } else {
        value = static_cast<T>(draw());
      }
    }
  }
};

}  // namespace

void RegisterRandom(OpRegistry& r) {
  using enum Random::Kind;
  // As side effects, so that they are never folded into constants.
  const auto add = [&](const char* type, const char* what, const Random& op) {
    r.Add(OpDef<Random>(type,
                        StrCat(what,
                               ". A seed gives the same ones in every run, "
                               "though not Paddle's."),
                        op)
              .Kernels(Types<Half, BFloat16, float, double>())
              .Kernels(kComplexes)
              .SideEffects()
              .Gradient(NoGradient));
  };
  add("uniform_random", "Uniform values", {});
  add("gaussian_random", "Normal values", {.kind = kGaussian, .first = 0});
  add("truncated_gaussian_random",
      "Normal values within two deviations of the mean",
      {.kind = kTruncated, .first = 0});

  r.Add(PirForm{.name = "uniform",
                .type = "uniform_random",
                .operands = {"shape", "min", "max"}});
  r.Add(PirForm{
      .name = "gaussian", .type = "gaussian_random", .operands = {"shape"}});
}

}  // namespace paddle_ops

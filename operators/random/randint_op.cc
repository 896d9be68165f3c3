#include <cstdint>
#include <random>
#include <span>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/random/engine.h"

namespace paddle_ops {
namespace {

struct RandomIntegers {
  Output out;
  Ints shape;
  int64_t low = 0;
  int64_t high = 0;
  DType dtype = DType::kInt64;
  int64_t seed = 0;

  void Describe(Schema& s) {
    s.Out("Out", out);
    s.Attr("shape", shape).From({"ShapeTensor", "ShapeTensorList"});
    s.Attr("low", low);
    s.Attr("high", high);
    s.Attr("dtype", dtype);
    s.Attr("seed", seed);
  }
  void Infer(InferContext& c) const {
    Require(low < high, "low must be below high");
    c.Set(out, dtype, Shape(shape));
  }
  template <class T>
  void Run(KernelContext& c) const {
    std::mt19937_64 engine = MakeEngine(c, seed);
    std::uniform_int_distribution<int64_t> uniform(low, high - 1);
    StopPoller poller;
    for (T& value : std::span(c.Write<T>(out), c[out].numel())) {
      poller.Count();
      value = static_cast<T>(uniform(engine));
    }
  }
};

}  // namespace

void RegisterRandint(OpRegistry& r) {
  r.Add(OpDef<RandomIntegers>("randint",
                              "Uniform integers from low to before high.")
            .Kernels(Types<int32_t, int64_t>())
            .SideEffects()
            .Gradient(NoGradient));

  r.Add(PirForm{.name = "randint", .operands = {"shape"}});
}

}  // namespace paddle_ops

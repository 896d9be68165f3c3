#include <algorithm>
#include <cstdint>
#include <numeric>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/random/engine.h"

namespace paddle_ops {
namespace {

struct RandomPermutation {
  Output out;
  int n = 0;
  DType dtype = DType::kInt64;
  int64_t seed = 0;

  void Describe(Schema& s) {
    s.Out("Out", out);
    s.Attr("n", n);
    s.Attr("dtype", dtype);
    s.Attr("seed", seed);
  }
  void Infer(InferContext& c) const { c.Set(out, dtype, {n}); }
  template <class T>
  void Run(KernelContext& c) const {
    T* to = c.Write<T>(out);
    std::iota(to, to + n, 0);
    std::shuffle(to, to + n, MakeEngine(c, seed));
  }
};

}  // namespace

void RegisterRandperm(OpRegistry& r) {
  r.Add(OpDef<RandomPermutation>("randperm",
                                 "The numbers below n in a random order.")
            .Kernels(kNumbers)
            .SideEffects()
            .Gradient(NoGradient));

  r.Add(PirForm{.name = "randperm", .operands = {}});
}

}  // namespace paddle_ops

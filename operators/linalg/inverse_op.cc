#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"
#include "paddle_ops/operators/linalg/systems.h"

namespace paddle_ops {
namespace {

struct Inverse {
  Input x;
  Output out;

  void Describe(Schema& s) {
    s.In("Input", x);
    s.Out("Output", out);
  }
  int64_t Infer(InferContext& c) const {
    const int64_t count = SquareBatch(c[x]).NumElements();
    c.Set(out, c[x]);
    return c[x].numel() > 0 ? count : 0;
  }
  template <class S>
  void Compute(KernelContext& c, int64_t count) const {
    const int64_t size = c[x].dim(-1);
    for (int64_t i = 0; i < count; ++i)
      PutMatrix<S>(c, out, i,
                   SolveSystem<S>(MatrixAt<S>(c, x, i),
                                  MatrixOf<S>::Identity(size, size)));
  }
};

}  // namespace

void RegisterInverse(OpRegistry& r) {
  r.Add(MatrixOp<Inverse>(
      "inverse", "The inverse of each matrix. A singular one is an error."));

  r.Add(
      PirForm{.name = "inverse", .operands = {"Input"}, .results = {"Output"}});
}

}  // namespace paddle_ops

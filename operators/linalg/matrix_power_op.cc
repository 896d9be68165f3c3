#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"
#include "paddle_ops/operators/linalg/systems.h"

namespace paddle_ops {
namespace {

struct MatrixPower {
  Input x;
  Output out;
  int n = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("n", n).Required();
  }
  int64_t Infer(InferContext& c) const {
    c.Set(out, c[x]);
    return SquareBatch(c[x]).NumElements();
  }
  template <class S>
  void Compute(KernelContext& c, int64_t count) const {
    for (int64_t i = 0; i < count; ++i) {
      MatrixOf<S> base = MatrixAt<S>(c, x, i);
      MatrixOf<S> power = MatrixOf<S>::Identity(base.rows(), base.cols());
      if (n < 0) base = SolveSystem<S>(base, power);
      for (int left = n; left != 0; left /= 2) {
        ThrowIfStopping();
        if (left % 2 != 0) power = power * base;
        if (left / 2 != 0) base = base * base;
      }
      PutMatrix<S>(c, out, i, power);
    }
  }
};

}  // namespace

void RegisterMatrixPower(OpRegistry& r) {
  r.Add(MatrixOp<MatrixPower>(
      "matrix_power",
      "Each matrix to the whole power n, which may be negative."));

  r.Add(PirForm{.name = "matrix_power"});
}

}  // namespace paddle_ops

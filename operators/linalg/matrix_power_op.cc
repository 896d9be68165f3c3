#include <Eigen/LU>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"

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
  void Run(KernelContext& c, int64_t count) const {
    for (int64_t i = 0; i < count; ++i) {
      Matrix base = MatrixAt(c, x, i);
      Matrix power = Matrix::Identity(base.rows(), base.cols());
      if (n < 0) {
        const Eigen::PartialPivLU<Matrix> lu(base);
        Require((lu.matrixLU().diagonal().array() != 0).all(),
                "the matrix is singular");
        base = lu.solve(power);
      }
      for (int left = n; left != 0; left /= 2) {
        ThrowIfStopping();
        if (left % 2 != 0) power = power * base;
        if (left / 2 != 0) base = base * base;
      }
      PutMatrix(c, out, i, power);
    }
  }
};

}  // namespace

void RegisterMatrixPower(OpRegistry& r) {
  r.Add(OpDef<MatrixPower>(
            "matrix_power",
            "Each matrix to the whole power n, which may be negative.")
            .SharedKernel(kFloats));

  r.Add(PirForm{.name = "matrix_power"});
}

}  // namespace paddle_ops

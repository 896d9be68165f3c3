#include <Eigen/Cholesky>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"

namespace paddle_ops {
namespace {

struct Cholesky {
  Input x;
  Output out;
  bool upper = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("upper", upper);
  }
  int64_t Infer(InferContext& c) const {
    c.Set(out, c[x]);
    return SquareBatch(c[x]).NumElements();
  }
  void Run(KernelContext& c, int64_t count) const {
    for (int64_t i = 0; i < count; ++i) {
      Matrix matrix = MatrixAt(c, x, i);
      if (upper) matrix.transposeInPlace();
      const Eigen::LLT<Matrix> factors(matrix);
      Require(factors.info() == Eigen::Success, "matrix ", i,
              " is not positive definite");
      matrix = factors.matrixL();
      if (upper) matrix.transposeInPlace();
      PutMatrix(c, out, i, matrix);
    }
  }
};

}  // namespace

void RegisterCholesky(OpRegistry& r) {
  r.Add(OpDef<Cholesky>("cholesky",
                        "The lower or upper Cholesky factor of each matrix.")
            .SharedKernel(kFloats));

  r.Add(PirForm{.name = "cholesky"});
}

}  // namespace paddle_ops

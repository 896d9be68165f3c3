#include <Eigen/LU>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"

namespace paddle_ops {
namespace {

struct Determinant {
  bool takes_log = false;
  Input x;
  Output out;
  bool scalar = false;

  void Describe(Schema& s) {
    s.In("Input", x);
    s.Out("Out", out);
  }
  void Bind(BindContext& c) {
    scalar = c.DeclaresScalar("Out") || c.IsAtLeast(2, 5);
  }
  int64_t Infer(InferContext& c) const {
    Shape shape = SquareBatch(c[x]);
    const int64_t count = shape.NumElements();
    if (shape.rank() == 0 && !scalar) shape = {1};
    if (takes_log) shape.Insert(0, 2);
    c.Set(out, c[x].dtype(), shape);
    return count;
  }
  template <class S>
  void Compute(KernelContext& c, int64_t count) const {
    for (int64_t i = 0; i < count; ++i) {
      const Eigen::PartialPivLU<MatrixOf<S>> lu(MatrixAt<S>(c, x, i));
      S sign = static_cast<double>(lu.permutationP().determinant());
      S product = sign;
      double log = 0;
      for (int64_t k = 0; k < lu.rows(); ++k) {
        const S pivot = lu.matrixLU()(k, k);
        product *= pivot;
        sign *= pivot == 0.0 ? S{0} : pivot / std::abs(pivot);
        log += std::log(std::abs(pivot));
      }
      PutMatrix<S>(c, out, i,
                   MatrixOf<S>::Constant(1, 1, takes_log ? sign : product));
      if (takes_log)
        PutMatrix<S>(c, out, count + i, MatrixOf<S>::Constant(1, 1, log));
    }
  }
};

}  // namespace

void RegisterDeterminant(OpRegistry& r) {
  r.Add(
      MatrixOp<Determinant>("determinant", "The determinant of each matrix."));
  r.Add(MatrixOp<Determinant>("slogdeterminant",
                              "The signs of the determinants, stacked on the "
                              "logarithms of their magnitudes.",
                              {.takes_log = true}));

  r.Add(PirForm{.name = "det", .type = "determinant", .operands = {"Input"}});
  r.Add(PirForm{
      .name = "slogdet", .type = "slogdeterminant", .operands = {"Input"}});
}

}  // namespace paddle_ops

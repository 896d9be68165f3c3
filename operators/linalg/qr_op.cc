#include <Eigen/QR>
#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"

namespace paddle_ops {
namespace {

struct QrFactors {
  enum class Extent { kReduced, kComplete, kOnlyR };

  Input x;
  Output q;
  Output r;
  Extent extent = Extent::kReduced;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Q", q).Optional();
    s.Out("R", r);
    s.Choice("mode", extent, {"reduced", "complete", "r"});
  }
  int64_t Infer(InferContext& c) const {
    const Shape batch = MatrixBatch(c[x]);
    const int64_t rows = c[x].dim(-2);
    const int64_t inner =
        extent == Extent::kComplete ? rows : std::min(rows, c[x].dim(-1));
    c.Set(q, c[x].dtype(),
          extent == Extent::kOnlyR ? Shape{0} : WithDims(batch, {rows, inner}));
    c.Set(r, c[x].dtype(), WithDims(batch, {inner, c[x].dim(-1)}));
    return batch.NumElements();
  }
  template <class S>
  void Compute(KernelContext& c, int64_t count) const {
    const int64_t inner = c[r].dim(-2);
    for (int64_t i = 0; i < count; ++i) {
      const Eigen::HouseholderQR<MatrixOf<S>> factors(MatrixAt<S>(c, x, i));
      PutMatrix<S>(c, r, i,
                   factors.matrixQR()
                       .topRows(inner)
                       .template triangularView<Eigen::Upper>());
      if (!q || extent == Extent::kOnlyR) continue;
      MatrixOf<S> basis = MatrixOf<S>::Identity(factors.rows(), inner);
      basis.applyOnTheLeft(factors.householderQ());
      PutMatrix<S>(c, q, i, basis);
    }
  }
};

}  // namespace

void RegisterQr(OpRegistry& r) {
  r.Add(MatrixOp<QrFactors>(
      "qr", "The orthogonal and the upper triangular factor of each matrix."));

  r.Add(PirForm{.name = "qr", .results = {"Q", "R"}});
}

}  // namespace paddle_ops

#include <algorithm>
#include <cstdint>
#include <limits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"
#include "paddle_ops/operators/linalg/svd.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct SingularValues {
  bool gives_vectors = true;
  Input x;
  Output left;
  Output values;
  Output right;
  bool full_matrices = false;

  void Describe(Schema& s) {
    s.In("X", x).Alias("x");
    s.Out("S", values).Alias("s");
    if (!gives_vectors) return;
    s.Out("U", left).Optional();
    s.Out("VH", right).Optional();
    s.Attr("full_matrices", full_matrices);
  }
  int64_t Infer(InferContext& c) const {
    const Shape batch = MatrixBatch(c[x]);
    const int64_t rows = c[x].dim(-2);
    const int64_t columns = c[x].dim(-1);
    const int64_t least = std::min(rows, columns);
    c.Set(values, RealOf(c[x].dtype()), WithDims(batch, {least}));
    c.Set(left, c[x].dtype(),
          WithDims(batch, {rows, full_matrices ? rows : least}));
    c.Set(right, c[x].dtype(),
          WithDims(batch, {full_matrices ? columns : least, columns}));
    return batch.NumElements();
  }
  template <class S>
  void Compute(KernelContext& c, int64_t count) const {
    const unsigned wanted = !gives_vectors ? 0
                            : full_matrices
                                ? Eigen::ComputeFullU | Eigen::ComputeFullV
                                : Eigen::ComputeThinU | Eigen::ComputeThinV;
    for (int64_t i = 0; i < count; ++i) {
      const Svd<S> svd = Decompose(MatrixAt<S>(c, x, i), wanted);
      PutMatrix(c, values, i, svd.singularValues());
      if (!gives_vectors) continue;
      PutMatrix<S>(c, left, i, svd.matrixU());
      PutMatrix<S>(c, right, i, svd.matrixV().adjoint());
    }
  }
};

struct MatrixRank {
  Input x;
  Input tolerances;
  Output out;
  double tol = 0;
  bool use_default_tol = true;
  bool hermitian = false;
  bool scalar = false;
  DType dtype = DType::kInt32;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("TolTensor", tolerances).Optional();
    s.Out("Out", out);
    s.Attr("tol", tol);
    s.Attr("use_default_tol", use_default_tol);
    s.Attr("hermitian", hermitian);
  }
  void Bind(BindContext& c) {
    scalar = c.DeclaresScalar("Out") || c.IsAtLeast(2, 5);
    if (c.IsAtLeast(3, 0)) dtype = DType::kInt64;
  }
  compute::StridedLoop<3> Infer(InferContext& c) const {
    const Shape batch = hermitian ? SquareBatch(c[x]) : MatrixBatch(c[x]);
    const Shape given = tolerances ? c[tolerances].shape() : Shape();
    const Shape shape = BroadcastShapes(batch, given);
    c.Set(out, dtype, shape.rank() == 0 && !scalar ? Shape{1} : shape);
    return BroadcastLoop(shape, batch, given);
  }
  template <class S>
  void Compute(KernelContext& c, const compute::StridedLoop<3>& walk) const {
    const auto floors = tolerances
                            ? c.Values<double>(tolerances)
                            : CountedVector<double>{use_default_tol ? 0 : tol};
    const double epsilon = RealOf(c[x].dtype()) == DType::kFloat32
                               ? std::numeric_limits<float>::epsilon()
                               : std::numeric_limits<double>::epsilon();
    const double share = use_default_tol
                             ? epsilon * static_cast<double>(std::max(
                                             c[x].dim(-2), c[x].dim(-1)))
                             : 0;
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      const MatrixOf<S> matrix = MatrixAt<S>(c, x, at[1]);
      const Eigen::VectorXd values =
          Decompose(
              hermitian
                  ? MatrixOf<S>(matrix.template selfadjointView<Eigen::Lower>())
                  : matrix)
              .singularValues();
      const int64_t rank =
          (values.array() > std::max(floors[at[2]], share * values[0])).count();
      if (dtype == DType::kInt64) {
        c.Write<int64_t>(out)[at[0]] = rank;
      } else {
        c.Write<int32_t>(out)[at[0]] = static_cast<int32_t>(rank);
      }
    });
  }
};

}  // namespace

void RegisterSvd(OpRegistry& r) {
  r.Add(MatrixOp<SingularValues>(
      "svd",
      "The singular values of each matrix, largest first, and their "
      "vectors. The signs of those may not be Paddle's."));
  r.Add(MatrixOp<SingularValues>("svdvals", "The singular values alone.",
                                 {.gives_vectors = false}));
  r.Add(MatrixOp<MatrixRank>(
      "matrix_rank",
      "How many singular values of each matrix pass a tolerance."));

  r.Add(PirForm{.name = "svd", .results = {"U", "S", "VH"}});
  r.Add(PirForm{.name = "svdvals", .results = {"S"}});
  r.Add(PirForm{.name = "matrix_rank"});
  r.Add(PirForm{.name = "matrix_rank_tol",
                .type = "matrix_rank",
                .operands = {"X", "TolTensor"}});
}

}  // namespace paddle_ops

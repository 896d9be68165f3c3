#include <algorithm>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct LuFactors {
  Input x;
  Output out;
  Output pivots;
  Output infos;
  bool scalar = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Out("Pivots", pivots);
    s.Out("Infos", infos);
    s.Neutral("pivots", true);
  }
  void Bind(BindContext& c) { scalar = c.DeclaresScalar("Infos"); }
  int64_t Infer(InferContext& c) const {
    const Shape batch = MatrixBatch(c[x]);
    c.Set(out, c[x]);
    c.Set(pivots, DType::kInt32,
          WithDims(batch, {std::min(c[x].dim(-2), c[x].dim(-1))}));
    c.Set(infos, DType::kInt32,
          batch.rank() == 0 && !scalar ? Shape{1} : batch);
    return batch.NumElements();
  }
  // Eigen's pivoted LU takes only square matrices, and keeps no list of swaps.
  void Run(KernelContext& c, int64_t count) const {
    auto* swaps = c.Write<int32_t>(pivots);
    for (int64_t i = 0; i < count; ++i) {
      Matrix m = MatrixAt(c, x, i);
      int32_t& first_zero = c.Write<int32_t>(infos)[i] = 0;
      for (int64_t k = 0; k < c[pivots].dim(-1); ++k) {
        ThrowIfStopping();
        int64_t best = k;
        for (int64_t row = k + 1; row < m.rows(); ++row) {
          if (std::abs(m(row, k)) > std::abs(m(best, k))) best = row;
        }
        *swaps++ = static_cast<int32_t>(best + 1);
        m.row(k).swap(m.row(best));
        if (m(k, k) == 0) {
          if (first_zero == 0) first_zero = static_cast<int32_t>(k + 1);
          continue;
        }
        const int64_t below = m.rows() - k - 1;
        m.col(k).tail(below) /= m(k, k);
        for (int64_t j = k + 1; j < m.cols(); ++j)
          m.col(j).tail(below) -= m(k, j) * m.col(k).tail(below);
      }
      PutMatrix(c, out, i, m);
    }
  }
};

struct LuUnpack {
  Input x;
  Input pivots;
  Output permutation;
  Output lower;
  Output upper;
  bool gives_triangles = true;
  bool gives_permutation = true;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Pivots", pivots);
    s.Out("Pmat", permutation).Optional();
    s.Out("L", lower).Optional();
    s.Out("U", upper).Optional();
    s.Attr("unpack_ludata", gives_triangles);
    s.Attr("unpack_pivots", gives_permutation);
  }
  int64_t Infer(InferContext& c) const {
    const Shape batch = MatrixBatch(c[x]);
    const int64_t rows = c[x].dim(-2);
    const int64_t least = std::min(rows, c[x].dim(-1));
    Require(c[pivots].shape() == WithDims(batch, {least}),
            "Pivots must have shape ", WithDims(batch, {least}));
    const auto set = [&](Output output, bool is_given, int64_t height,
                         int64_t width) {
      c.Set(output, is_given ? c[x].dtype() : DType::kFloat32,
            is_given ? WithDims(batch, {height, width}) : Shape{0});
    };
    set(permutation, gives_permutation, rows, rows);
    set(lower, gives_triangles, rows, least);
    set(upper, gives_triangles, least, c[x].dim(-1));
    return batch.NumElements();
  }
  void Run(KernelContext& c, int64_t count) const {
    const IndexList swaps = ReadIndices(c, pivots);
    const int64_t least = c[pivots].dim(-1);
    for (int64_t i = 0; i < count; ++i) {
      const Matrix m = MatrixAt(c, x, i);
      if (gives_triangles) {
        PutMatrix(c, lower, i,
                  m.leftCols(least).triangularView<Eigen::UnitLower>());
        PutMatrix(c, upper, i, m.topRows(least).triangularView<Eigen::Upper>());
      }
      if (!permutation || !gives_permutation) continue;
      Matrix order = Matrix::Identity(m.rows(), m.rows());
      for (int64_t k = 0; k < least; ++k) {
        const int64_t swap = swaps[i * least + k];
        Require(swap >= 1 && swap <= m.rows(), "pivot ", swap, " is not a row");
        order.col(k).swap(order.col(swap - 1));
      }
      PutMatrix(c, permutation, i, order);
    }
  }
};

}  // namespace

void RegisterLu(OpRegistry& r) {
  r.Add(OpDef<LuFactors>("lu",
                         "Both LU factors of each matrix in one, the rows that "
                         "were swapped, from 1, and the first pivot that is 0.")
            .SharedKernel(kFloats));
  r.Add(
      OpDef<LuUnpack>(
          "lu_unpack",
          "The permutation and the two triangles that lu's results stand for.")
          .SharedKernel(kFloats));

  r.Add(PirForm{.name = "lu",
                .results = {"Out", "Pivots", "Infos"},
                .renamed = {{"pivot", "pivots"}}});
  r.Add(PirForm{.name = "lu_unpack",
                .operands = {"X", "Pivots"},
                .results = {"Pmat", "L", "U"}});
}

}  // namespace paddle_ops

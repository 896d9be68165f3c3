#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"
#include "paddle_ops/operators/linalg/systems.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

// LAPACK chooses a complex pivot by this, and not by its magnitude.
double Weight(Complex128 value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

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
  template <class S>
  void Compute(KernelContext& c, int64_t count) const {
    auto* swaps = c.Write<int32_t>(pivots);
    for (int64_t i = 0; i < count; ++i) {
      MatrixOf<S> m = MatrixAt<S>(c, x, i);
      int32_t& first_zero = c.Write<int32_t>(infos)[i] = 0;
      for (int64_t k = 0; k < c[pivots].dim(-1); ++k) {
        ThrowIfStopping();
        int64_t best = k;
        for (int64_t row = k + 1; row < m.rows(); ++row) {
          if (Weight(m(row, k)) > Weight(m(best, k))) best = row;
        }
        *swaps++ = static_cast<int32_t>(best + 1);
        m.row(k).swap(m.row(best));
        if (m(k, k) == 0.0) {
          if (first_zero == 0) first_zero = static_cast<int32_t>(k + 1);
          continue;
        }
        const int64_t below = m.rows() - k - 1;
        m.col(k).tail(below) /= m(k, k);
        for (int64_t j = k + 1; j < m.cols(); ++j)
          m.col(j).tail(below) -= m(k, j) * m.col(k).tail(below);
      }
      PutMatrix<S>(c, out, i, m);
    }
  }
};

// The P for which P L U is the matrix whose rows were swapped so.
template <class S>
MatrixOf<S> PermutationOf(std::span<const int64_t> swaps, int64_t rows) {
  MatrixOf<S> order = MatrixOf<S>::Identity(rows, rows);
  for (int64_t k = 0; k < std::ssize(swaps); ++k) {
    Require(swaps[k] >= 1 && swaps[k] <= rows, "pivot ", swaps[k],
            " is not a row");
    order.col(k).swap(order.col(swaps[k] - 1));
  }
  return order;
}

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
  template <class S>
  void Compute(KernelContext& c, int64_t count) const {
    const IndexList swaps = ReadIndices(c, pivots);
    const int64_t least = c[pivots].dim(-1);
    for (int64_t i = 0; i < count; ++i) {
      const MatrixOf<S> m = MatrixAt<S>(c, x, i);
      if (gives_triangles) {
        PutMatrix<S>(
            c, lower, i,
            m.leftCols(least).template triangularView<Eigen::UnitLower>());
        PutMatrix<S>(c, upper, i,
                     m.topRows(least).template triangularView<Eigen::Upper>());
      }
      if (!permutation || !gives_permutation) continue;
      PutMatrix<S>(c, permutation, i,
                   PermutationOf<S>(std::span(swaps).subspan(i * least, least),
                                    m.rows()));
    }
  }
};

struct LuSolve {
  enum class Side { kPlain, kTransposed, kAdjoint };

  Input sides;
  Input factors;
  Input pivots;
  Output out;
  Side side = Side::kPlain;

  void Describe(Schema& s) {
    s.In("b", sides);
    s.In("lu", factors);
    s.In("pivots", pivots);
    s.Out("out", out);
    s.Choice("trans", side, {"N", "T", "C"});
  }
  int64_t Infer(InferContext& c) const {
    c.RequireSameDType(sides, factors);
    const Shape batch = SquareBatch(c[factors]);
    const int64_t size = c[factors].dim(-1);
    Require(MatrixBatch(c[sides]) == batch && c[sides].dim(-2) == size &&
                c[pivots].shape() == WithDims(batch, {size}),
            "b and pivots do not fit factors of shape ", c[factors].shape());
    c.Set(out, c[sides]);
    return c[sides].numel() > 0 ? batch.NumElements() : 0;
  }
  template <class S>
  void Compute(KernelContext& c, int64_t count) const {
    const IndexList swaps = ReadIndices(c, pivots);
    const int64_t size = c[factors].dim(-1);
    for (int64_t i = 0; i < count; ++i) {
      const MatrixOf<S> order =
          PermutationOf<S>(std::span(swaps).subspan(i * size, size), size);
      const MatrixOf<S> lu = MatrixAt<S>(c, factors, i);
      MatrixOf<S> unit = lu;
      unit.diagonal().setOnes();
      MatrixOf<S> found = MatrixAt<S>(c, sides, i);
      if (side == Side::kPlain) {
        found = SolveTriangle<S>(
            lu, true, SolveTriangle<S>(unit, false, order.transpose() * found));
      } else {
        const auto turn = [&](const MatrixOf<S>& m) {
          return side == Side::kAdjoint ? MatrixOf<S>(m.adjoint())
                                        : MatrixOf<S>(m.transpose());
        };
        found =
            order * SolveTriangle<S>(turn(unit), true,
                                     SolveTriangle<S>(turn(lu), false, found));
      }
      PutMatrix<S>(c, out, i, found);
    }
  }
};

}  // namespace

void RegisterLu(OpRegistry& r) {
  r.Add(MatrixOp<LuFactors>(
      "lu",
      "Both LU factors of each matrix in one, the rows that "
      "were swapped, from 1, and the first pivot that is 0."));
  r.Add(MatrixOp<LuUnpack>(
      "lu_unpack",
      "The permutation and the two triangles that lu's results stand for."));
  r.Add(
      MatrixOp<LuSolve>("lu_solve",
                        "The out for which A out is b, where lu and pivots are "
                        "the factors of A."));

  r.Add(PirForm{.name = "lu_solve",
                .operands = {"b", "lu", "pivots"},
                .results = {"out"}});
  r.Add(PirForm{.name = "lu",
                .results = {"Out", "Pivots", "Infos"},
                .renamed = {{"pivot", "pivots"}}});
  r.Add(PirForm{.name = "lu_unpack",
                .operands = {"X", "Pivots"},
                .results = {"Pmat", "L", "U"}});
}

}  // namespace paddle_ops

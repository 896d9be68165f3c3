#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"
#include "paddle_ops/operators/linalg/systems.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct Solve {
  enum class Given { kMatrix, kTriangle, kCholeskyFactor };

  Given given = Given::kMatrix;
  Input a;
  Input b;
  Output out;
  bool upper = true;
  bool transpose = false;
  bool unitriangular = false;

  void Describe(Schema& s) {
    // Paddle's cholesky_solve takes the right side first.
    const bool is_factor = given == Given::kCholeskyFactor;
    s.In("X", is_factor ? b : a);
    s.In("Y", is_factor ? a : b);
    s.Out("Out", out);
    if (given != Given::kMatrix) s.Attr("upper", upper);
    if (given != Given::kTriangle) return;
    s.Attr("transpose", transpose);
    s.Attr("unitriangular", unitriangular);
  }
  // Whether the right sides are vectors, with no axis of columns.
  static bool HasVectors(const TensorMeta& left, const TensorMeta& right) {
    return right.rank() == 1 ||
           right.shape() == left.shape().Slice(0, left.rank() - 1);
  }
  compute::StridedLoop<3> Infer(InferContext& c) const {
    c.RequireSameDType(a, b);
    const Shape left = SquareBatch(c[a]);
    const bool vectors = given == Given::kMatrix && HasVectors(c[a], c[b]);
    const Shape right =
        vectors ? c[b].shape().Slice(0, c[b].rank() - 1) : MatrixBatch(c[b]);
    const int64_t size = c[a].dim(-1);
    Require(c[b].dim(vectors ? -1 : -2) == size, "shapes ", c[a].shape(),
            " and ", c[b].shape(), " do not make a system");
    const Shape batch = BroadcastShapes(left, right);
    c.Set(out, c[a].dtype(),
          vectors ? WithDims(batch, {size})
                  : WithDims(batch, {size, c[b].dim(-1)}));
    return BroadcastLoop(batch, left, right);
  }
  template <class S>
  void Compute(KernelContext& c, const compute::StridedLoop<3>& walk) const {
    if (c[out].numel() == 0) return;
    const int64_t size = c[a].dim(-1);
    const bool vectors = given == Given::kMatrix && HasVectors(c[a], c[b]);
    const auto all = vectors ? c.Values<S>(b) : CountedVector<S>();
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      MatrixOf<S> left = MatrixAt<S>(c, a, at[1]);
      MatrixOf<S> sides =
          vectors ? MatrixOf<S>(MatrixOf<S>::Map(&all[at[2] * size], size, 1))
                  : MatrixAt<S>(c, b, at[2]);
      if (given == Given::kMatrix) {
        sides = SolveSystem<S>(left, sides);
      } else if (given == Given::kTriangle) {
        if (transpose) left.transposeInPlace();
        if (unitriangular) left.diagonal().setOnes();
        sides = SolveTriangle<S>(left, upper != transpose, sides);
      } else {
        if (upper) left.adjointInPlace();
        sides = SolveTriangle<S>(left.adjoint(), true,
                                 SolveTriangle<S>(left, false, sides));
      }
      PutMatrix<S>(c, out, at[0], sides);
    });
  }
};

}  // namespace

void RegisterSolve(OpRegistry& r) {
  using enum Solve::Given;
  r.Add(MatrixOp<Solve>(
      "solve", "The Out for which X Out is Y. A singular X is an error."));
  r.Add(MatrixOp<Solve>("triangular_solve", "The same, for one triangle of X.",
                        {.given = kTriangle}));
  r.Add(MatrixOp<Solve>(
      "cholesky_solve",
      "The Out for which A Out is X, where Y is A's Cholesky factor.",
      {.given = kCholeskyFactor, .upper = false}));

  for (const char* name : {"solve", "triangular_solve", "cholesky_solve"})
    r.Add(PirForm{.name = name, .operands = {"X", "Y"}});
}

}  // namespace paddle_ops

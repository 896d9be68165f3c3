// Linear systems, for double and Complex128.

#ifndef PADDLE_OPS_OPERATORS_LINALG_SYSTEMS_H_
#define PADDLE_OPS_OPERATORS_LINALG_SYSTEMS_H_

#include <Eigen/LU>

#include "paddle_ops/operators/linalg/matrices.h"

namespace paddle_ops {

// Throws if `left` is singular.
template <class S>
MatrixOf<S> SolveSystem(const MatrixOf<S>& left, const MatrixOf<S>& sides) {
  const Eigen::PartialPivLU<MatrixOf<S>> lu(left);
  Require((lu.matrixLU().diagonal().array() != S{0}).all(),
          "the matrix is singular");
  return lu.solve(sides);
}

// It reads only that triangle of `left`.
template <class S>
MatrixOf<S> SolveTriangle(const MatrixOf<S>& left, bool is_upper,
                          MatrixOf<S> sides) {
  if (is_upper) {
    left.template triangularView<Eigen::Upper>().solveInPlace(sides);
  } else {
    left.template triangularView<Eigen::Lower>().solveInPlace(sides);
  }
  return sides;
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_LINALG_SYSTEMS_H_

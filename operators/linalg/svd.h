#ifndef PADDLE_OPS_OPERATORS_LINALG_SVD_H_
#define PADDLE_OPS_OPERATORS_LINALG_SVD_H_

#include <Eigen/SVD>

#include "paddle_ops/operators/linalg/matrices.h"

namespace paddle_ops {

template <class S>
using Svd = Eigen::JacobiSVD<MatrixOf<S>, Eigen::HouseholderQRPreconditioner>;

template <class S>
Svd<S> Decompose(const MatrixOf<S>& matrix, unsigned wanted = 0) {
  Require(matrix.size() > 0 && matrix.allFinite(),
          "a matrix is empty, or holds a NaN or an infinity");
  return Svd<S>(matrix, wanted);
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_LINALG_SVD_H_

#ifndef PADDLE_OPS_OPERATORS_LINALG_SVD_H_
#define PADDLE_OPS_OPERATORS_LINALG_SVD_H_

#include <Eigen/SVD>

#include "paddle_ops/operators/linalg/matrices.h"

namespace paddle_ops {

using Svd = Eigen::JacobiSVD<Matrix, Eigen::HouseholderQRPreconditioner>;

inline Svd Decompose(const Matrix& matrix, unsigned wanted = 0) {
  Require(matrix.size() > 0 && matrix.allFinite(),
          "a matrix is empty, or holds a NaN or an infinity");
  return Svd(matrix, wanted);
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_LINALG_SVD_H_

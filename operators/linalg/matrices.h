// Batches of matrices for Eigen. Every factorisation runs in float64, which
// keeps one copy of each in the library.

#ifndef PADDLE_OPS_OPERATORS_LINALG_MATRICES_H_
#define PADDLE_OPS_OPERATORS_LINALG_MATRICES_H_

#include <Eigen/Core>
#include <cstdint>
#include <initializer_list>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

using Matrix = Eigen::MatrixXd;
using ComplexMatrix = Eigen::MatrixXcd;

// The dims before the last two. It throws unless there are those two.
inline Shape MatrixBatch(const TensorMeta& tensor) {
  Require(tensor.rank() >= 2, "it needs matrices, but has shape ",
          tensor.shape());
  return tensor.shape().Slice(0, tensor.rank() - 2);
}
inline Shape SquareBatch(const TensorMeta& tensor) {
  Require(tensor.rank() >= 2 && tensor.dim(-1) == tensor.dim(-2),
          "it needs square matrices, but has shape ", tensor.shape());
  return MatrixBatch(tensor);
}
inline Shape WithDims(Shape batch, std::initializer_list<int64_t> dims) {
  for (const int64_t dim : dims) batch.push_back(dim);
  return batch;
}

// Matrix `index` of a float32 or float64 batch.
Matrix MatrixAt(const KernelContext& c, Input input, int64_t index);
// Writes `values` as part `index` of a float32 or float64 output, if that is
// connected.
void PutMatrix(const KernelContext& c, Output output, int64_t index,
               const Matrix& values);
// The same for real or complex tensors. A real output takes the real parts.
ComplexMatrix ComplexMatrixAt(const KernelContext& c, Input input,
                              int64_t index);
void PutComplexMatrix(const KernelContext& c, Output output, int64_t index,
                      const ComplexMatrix& values);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_LINALG_MATRICES_H_

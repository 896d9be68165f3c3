#include "paddle_ops/operators/linalg/matrices.h"

#include <cstdint>

namespace paddle_ops {
namespace {

template <class T>
using RowMajorMatrix =
    Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace

Matrix MatrixAt(const KernelContext& c, Input input, int64_t index) {
  ThrowIfStopping();
  const int64_t rows = c[input].dim(-2);
  const int64_t columns = c[input].dim(-1);
  // Eigen's memory is not counted, so this leaves room for a few copies.
  RequireMemory(rows * columns, 4 * sizeof(double));
  const int64_t first = index * rows * columns;
  if (c[input].dtype() == DType::kFloat32)
    return RowMajorMatrix<float>::Map(c.Read<float>(input) + first, rows,
                                      columns)
        .cast<double>();
  return RowMajorMatrix<double>::Map(c.Read<double>(input) + first, rows,
                                     columns);
}

void PutMatrix(const KernelContext& c, Output output, int64_t index,
               const Matrix& values) {
  if (!output) return;
  const int64_t first = index * values.size();
  if (c[output].dtype() == DType::kFloat32) {
    RowMajorMatrix<float>::Map(c.Write<float>(output) + first, values.rows(),
                               values.cols()) = values.cast<float>();
  } else {
    RowMajorMatrix<double>::Map(c.Write<double>(output) + first, values.rows(),
                                values.cols()) = values;
  }
}

}  // namespace paddle_ops

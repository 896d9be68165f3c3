#include "paddle_ops/operators/linalg/matrices.h"

#include <cstdint>

namespace paddle_ops {
namespace {

template <class T>
using RowMajorMatrix =
    Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// `Wide` is double or Complex128, and `Narrow` its half.
template <class Wide, class Narrow>
Eigen::MatrixX<Wide> ReadMatrix(const KernelContext& c, Input input,
                                int64_t index) {
  ThrowIfStopping();
  const int64_t rows = c[input].dim(-2);
  const int64_t columns = c[input].dim(-1);
  // Eigen's memory is not counted, so this leaves room for a few copies.
  RequireMemory(rows * columns, 4 * sizeof(Wide));
  const int64_t first = index * rows * columns;
  if (c[input].dtype() == kDTypeOf<Narrow>)
    return RowMajorMatrix<Narrow>::Map(c.Read<Narrow>(input) + first, rows,
                                       columns)
        .template cast<Wide>();
  return RowMajorMatrix<Wide>::Map(c.Read<Wide>(input) + first, rows, columns);
}

template <class Wide, class Narrow>
void WriteMatrix(const KernelContext& c, Output output, int64_t index,
                 const Eigen::MatrixX<Wide>& values) {
  const int64_t first = index * values.size();
  if (c[output].dtype() == kDTypeOf<Narrow>) {
    RowMajorMatrix<Narrow>::Map(c.Write<Narrow>(output) + first, values.rows(),
                                values.cols()) = values.template cast<Narrow>();
  } else {
    RowMajorMatrix<Wide>::Map(c.Write<Wide>(output) + first, values.rows(),
                              values.cols()) = values;
  }
}

}  // namespace

Matrix MatrixAt(const KernelContext& c, Input input, int64_t index) {
  return ReadMatrix<double, float>(c, input, index);
}

void PutMatrix(const KernelContext& c, Output output, int64_t index,
               const Matrix& values) {
  if (output) WriteMatrix<double, float>(c, output, index, values);
}

ComplexMatrix ComplexMatrixAt(const KernelContext& c, Input input,
                              int64_t index) {
  if (!IsComplex(c[input].dtype()))
    return MatrixAt(c, input, index).cast<Complex128>();
  return ReadMatrix<Complex128, Complex64>(c, input, index);
}

void PutComplexMatrix(const KernelContext& c, Output output, int64_t index,
                      const ComplexMatrix& values) {
  if (!output) return;
  if (!IsComplex(c[output].dtype()))
    return PutMatrix(c, output, index, values.real());
  WriteMatrix<Complex128, Complex64>(c, output, index, values);
}

}  // namespace paddle_ops

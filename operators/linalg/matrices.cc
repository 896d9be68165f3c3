#include "paddle_ops/operators/linalg/matrices.h"

#include <cstdint>

namespace paddle_ops {
namespace {

template <class T>
using RowMajorMatrix =
    Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class S>
using NarrowOf = std::conditional_t<kIsComplex<S>, Complex64, float>;

}  // namespace

template <class S>
MatrixOf<S> MatrixAt(const KernelContext& c, Input input, int64_t index) {
  if (kIsComplex<S> && !IsComplex(c[input].dtype()))
    return MatrixAt(c, input, index).cast<S>();
  ThrowIfStopping();
  const int64_t rows = c[input].dim(-2);
  const int64_t columns = c[input].dim(-1);
  // Eigen's memory is not counted, so this leaves room for a few copies.
  RequireMemory(rows * columns, 4 * sizeof(S));
  const int64_t first = index * rows * columns;
  using Narrow = NarrowOf<S>;
  if (c[input].dtype() == kDTypeOf<Narrow>)
    return RowMajorMatrix<Narrow>::Map(c.Read<Narrow>(input) + first, rows,
                                       columns)
        .template cast<S>();
  return RowMajorMatrix<S>::Map(c.Read<S>(input) + first, rows, columns);
}

template <class S>
void PutMatrix(const KernelContext& c, Output output, int64_t index,
               const std::type_identity_t<MatrixOf<S>>& values) {
  if (!output) return;
  if (kIsComplex<S> && !IsComplex(c[output].dtype()))
    return PutMatrix(c, output, index, values.real());
  const int64_t first = index * values.size();
  using Narrow = NarrowOf<S>;
  if (c[output].dtype() == kDTypeOf<Narrow>) {
    RowMajorMatrix<Narrow>::Map(c.Write<Narrow>(output) + first, values.rows(),
                                values.cols()) = values.template cast<Narrow>();
  } else {
    RowMajorMatrix<S>::Map(c.Write<S>(output) + first, values.rows(),
                           values.cols()) = values;
  }
}

template Matrix MatrixAt<double>(const KernelContext&, Input, int64_t);
template MatrixOf<Complex128> MatrixAt<Complex128>(const KernelContext&, Input,
                                                   int64_t);
template void PutMatrix<double>(const KernelContext&, Output, int64_t,
                                const Matrix&);
template void PutMatrix<Complex128>(const KernelContext&, Output, int64_t,
                                    const MatrixOf<Complex128>&);

}  // namespace paddle_ops

// MatMul for the types that have no tuned kernel.

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "paddle_ops/operators/compute/gemm.h"

namespace paddle_ops::compute {

template <class T>
void MatMul(const MatMulSize& size, const T* a, const T* b, T* out,
            ThreadPool& pool) {
  // Eigen offsets the null pointer of an empty matrix.
  if (size.depth == 0 || size.columns == 0) {
    std::fill_n(out, size.rows * size.columns, T{0});
    return;
  }
  // Unsigned arithmetic wraps where signed would be undefined.
  using Element =
      typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                  std::type_identity<T>>::type;
  using Matrix =
      Eigen::Matrix<Element, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto upright = [](const T* data, int64_t rows, int64_t columns,
                          bool transposed) -> Matrix {
    const auto* elements = reinterpret_cast<const Element*>(data);
    if (transposed)
      return Eigen::Map<const Matrix>(elements, columns, rows).transpose();
    return Eigen::Map<const Matrix>(elements, rows, columns);
  };
  const Matrix left = upright(a, size.rows, size.depth, size.transpose_a);
  const Matrix right = upright(b, size.depth, size.columns, size.transpose_b);
  Eigen::Map<Matrix> result(reinterpret_cast<Element*>(out), size.rows,
                            size.columns);
  pool.ParallelRanges(
      size.rows, 16 + 100'000 / (1 + size.depth * size.columns),
      [&](int64_t begin, int64_t end) {
        if constexpr (std::is_integral_v<T>) {
          result.middleRows(begin, end - begin) =
              left.middleRows(begin, end - begin).lazyProduct(right);
        } else {
          result.middleRows(begin, end - begin).noalias() =
              left.middleRows(begin, end - begin) * right;
        }
      });
}

template void MatMul(const MatMulSize&, const double*, const double*, double*,
                     ThreadPool&);
template void MatMul(const MatMulSize&, const int32_t*, const int32_t*,
                     int32_t*, ThreadPool&);
template void MatMul(const MatMulSize&, const int64_t*, const int64_t*,
                     int64_t*, ThreadPool&);

}  // namespace paddle_ops::compute

// MatMul for the types that have no tuned kernel.

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/platform/dtype.h"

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
  using View = Eigen::Map<const Matrix>;
  const auto upright = [](const T* data, int64_t rows, int64_t columns,
                          bool transposed, AlignedArray<Element>& copy) {
    const auto* elements = reinterpret_cast<const Element*>(data);
    if (!transposed) return View(elements, rows, columns);
    copy = AlignedArray<Element>(rows * columns);
    Eigen::Map<Matrix>(copy.data(), rows, columns) =
        View(elements, columns, rows).transpose();
    return View(copy.data(), rows, columns);
  };
  AlignedArray<Element> left_copy;
  AlignedArray<Element> right_copy;
  const View left =
      upright(a, size.rows, size.depth, size.transpose_a, left_copy);
  const View right =
      upright(b, size.depth, size.columns, size.transpose_b, right_copy);
  Eigen::Map<Matrix> result(reinterpret_cast<Element*>(out), size.rows,
                            size.columns);
  // Each block is one task, so that a run can end between two of them.
  const int64_t block = 32 + 1'000'000 / (size.depth * size.columns);
  pool.ParallelFor(CeilDiv(size.rows, block),
                   [&](int64_t task, int /*worker*/) {
                     const int64_t first = task * block;
                     const int64_t rows = std::min(block, size.rows - first);
                     if constexpr (!std::is_same_v<T, double>) {
                       result.middleRows(first, rows) =
                           left.middleRows(first, rows).lazyProduct(right);
                     } else {
                       result.middleRows(first, rows).noalias() =
                           left.middleRows(first, rows) * right;
                     }
                   });
}

template void MatMul(const MatMulSize&, const double*, const double*, double*,
                     ThreadPool&);
template void MatMul(const MatMulSize&, const Complex64*, const Complex64*,
                     Complex64*, ThreadPool&);
template void MatMul(const MatMulSize&, const Complex128*, const Complex128*,
                     Complex128*, ThreadPool&);
template void MatMul(const MatMulSize&, const int32_t*, const int32_t*,
                     int32_t*, ThreadPool&);
template void MatMul(const MatMulSize&, const int64_t*, const int64_t*,
                     int64_t*, ThreadPool&);

}  // namespace paddle_ops::compute

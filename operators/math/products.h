#ifndef PADDLE_OPS_OPERATORS_MATH_PRODUCTS_H_
#define PADDLE_OPS_OPERATORS_MATH_PRODUCTS_H_

// What the matrix products share.

#include <cstdint>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/gemm.h"
#include "paddle_ops/operators/compute/vendor.h"
#include "paddle_ops/operators/device/dispatch.h"

namespace paddle_ops {

// By the device's kernel, the vendor's or ours.
template <class T>
void Product(KernelContext& c, const compute::MatMulSize& size, const T* a,
             const T* b, T* out) {
  if constexpr (std::is_same_v<T, float>) {
    if (c.on_device()) return device::MatMul(c, {size, a, b, out});
    if (c.vendor() != nullptr && size.rows * size.depth * size.columns > 0)
      return c.vendor()->MatMul(size, a, b, out, c.pool().size());
  }
  compute::MatMul(size, a, b, out, c.pool());
}

// The leading dims of `x`, then `columns`. It sets `size`.
inline Shape FlattenedProduct(const TensorMeta& x, int row_dims, int64_t depth,
                              const Shape& columns, compute::MatMulSize& size) {
  Require(row_dims >= 0 && row_dims < x.rank(),
          "x_num_col_dims is out of range for rank ", x.rank());
  size = {x.shape().Product(0, row_dims), x.shape().Product(row_dims, x.rank()),
          columns.NumElements()};
  Require(size.depth == depth, "the inner dims differ: ", size.depth, " and ",
          depth);
  Shape shape = x.shape().Slice(0, row_dims);
  for (const int64_t dim : columns) shape.push_back(dim);
  return shape;
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_MATH_PRODUCTS_H_

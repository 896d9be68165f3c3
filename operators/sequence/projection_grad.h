// The pieces that the gradients of recurrent operators are made of.

#ifndef PADDLE_OPS_OPERATORS_SEQUENCE_PROJECTION_GRAD_H_
#define PADDLE_OPS_OPERATORS_SEQUENCE_PROJECTION_GRAD_H_

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "paddle_ops/operators/compute/conv/conv2d_grad.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/operators/sequence/projection.h"
#include "paddle_ops/platform/counted_vector.h"

namespace paddle_ops {

// The derivative of a gate, from its result.
template <class T>
[[gnu::always_inline]] inline T Slope(Gate gate, T result) {
  return gate == Gate::kSigmoid ? result * (1 - result)
         : gate == Gate::kTanh  ? 1 - result * result
         : gate == Gate::kRelu  ? static_cast<T>(result > 0)
                                : 1;
}

// out[left_width, right_width] = the sum, over the rows of both, of a row of
// `left` as a column times that row of `right`.
template <class T>
void SumOuterProducts(int64_t rows, const T* left, int64_t left_width,
                      const T* right, int64_t right_width, T* out,
                      ThreadPool& pool) {
  if (rows == 0 || left_width == 0 || right_width == 0) {
    std::fill_n(out, left_width * right_width, T{0});
  } else if constexpr (std::is_same_v<T, float>) {
    compute::SumOuterProducts(rows, left, left_width, right, right_width, out,
                              pool);
  } else {
    compute::MatMul<T>({left_width, rows, right_width, true}, left, right, out,
                       pool);
  }
}

template <class T>
void SumRows(int64_t rows, const T* in, int64_t width, T* out,
             ThreadPool& pool) {
  const CountedVector<T> ones(rows, 1);
  SumOuterProducts(rows, in, width, ones.data(), 1, out, pool);
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_SEQUENCE_PROJECTION_GRAD_H_

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_EPILOGUE_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_GEMM_EPILOGUE_H_

#include <cstdint>

#include "paddle_ops/operators/compute/elementwise/activation.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops::compute {

// What happens to a product's sum before it is stored as an `Out`:
// activation(sum * scale + bias + addend). It borrows the arrays, and each may
// be null.
template <class Out>
struct EpilogueFor {
  // The same from a column on, for a result that starts `offset` further on.
  EpilogueFor From(int64_t column, int64_t offset) const {
    return {bias != nullptr ? bias + column : nullptr,
            addend != nullptr ? addend + offset : nullptr, activation,
            scales != nullptr ? scales + column : nullptr};
  }

  const float* bias = nullptr;  // It has one value for each column.
  const Out* addend = nullptr;  // It is laid out like the result.
  Activation activation;
  // It has one value for each column, and is only for sums of levels: those of
  // floats have their scales in their weights.
  const float* scales = nullptr;
};
using Epilogue = EpilogueFor<float>;

// Applies the epilogue as a pass of its own, with its columns along
// `channels.extent`. `out` may be `sums` or the addend.
PADDLE_OPS_API void ApplyEpilogue(const Epilogue& epilogue,
                                  const AxisSplit& channels, const float* sums,
                                  float* out, ThreadPool& pool);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_GEMM_EPILOGUE_H_

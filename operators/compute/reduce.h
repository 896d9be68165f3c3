// Float32 sums, and the normalisations that are built on them. Arrays are dense
// [outer, extent, inner], and the work is along `extent`.

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_REDUCE_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_REDUCE_H_

#include <cstdint>

#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops::compute {

struct AxisSplit {
  int64_t outer = 1;
  int64_t extent = 1;
  int64_t inner = 1;
};

// Floats of scratch that DividedSum needs.
int64_t DividedSumScratch(const AxisSplit& split);
// out[outer, inner] = sum / divisor. The result does not depend on the threads.
void DividedSum(const AxisSplit& split, const float* in, float divisor,
                float* out, float* scratch, ThreadPool& pool);

// On the calling thread.
bool AreFinite(const float* values, int64_t count);

// In these two `out` may be `in`.
void Softmax(const AxisSplit& split, const float* in, float* out,
             ThreadPool& pool);
// `scale` and `bias` have `extent` values each, or are null.
void LayerNorm(int64_t rows, int64_t extent, const float* in,
               const float* scale, const float* bias, float epsilon, float* out,
               ThreadPool& pool);
// The same of sum = a + b, while each row is in the cache. `sum` may be either
// term, and `out` may be `sum`.
void AddAndLayerNorm(int64_t rows, int64_t extent, const float* a,
                     const float* b, const float* scale, const float* bias,
                     float epsilon, float* sum, float* out, ThreadPool& pool);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_REDUCE_H_

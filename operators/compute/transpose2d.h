#ifndef PADDLE_OPS_OPERATORS_COMPUTE_TRANSPOSE2D_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_TRANSPOSE2D_H_

#include <cstdint>

#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops::compute {

// out[c * out_stride + r] = in[r * in_stride + c], on the calling thread. Only
// bits move, so any 4-byte type may be passed. The arrays do not overlap.
void Transpose2D(const float* in, int64_t in_stride, int64_t rows,
                 int64_t columns, float* out, int64_t out_stride);

// Dense [batch, rows, columns] to [batch, columns, rows]. NCHW to NHWC has
// rows = C and columns = H * W.
void TransposeBatched(const float* in, int64_t batch, int64_t rows,
                      int64_t columns, float* out, ThreadPool& pool);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_TRANSPOSE2D_H_

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_BINARY_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_BINARY_H_

#include "paddle_ops/operators/compute/strided_loop.h"

namespace paddle_ops::compute {

enum class BinaryKind { kAdd, kSubtract, kMultiply, kDivide };

// out = a (op) b over a loop of {out, a, b}, in which `out` is dense and the
// others are dense or broadcast. `out` may be a dense operand.
void Binary(BinaryKind kind, const StridedLoop<3>& loop, const float* a,
            const float* b, float* out, ThreadPool& pool);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_BINARY_H_

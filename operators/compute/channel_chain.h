// An activation between two scalings, and its gradient, each in one pass over
// rows of floats. These run on the calling thread.

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_CHANNEL_CHAIN_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_CHANNEL_CHAIN_H_

#include <cstdint>

#include "paddle_ops/operators/compute/integer_math.h"

namespace paddle_ops::compute {

enum class ChainActivation { kNone, kRelu, kRelu6, kHardSwish };

// With u = x - centre and h = activation(u * inner_scale + inner_shift), it is
// h * outer_scale + outer_shift.
struct ChannelChain {
  enum Coefficient {
    kCentre,
    kInnerScale,
    kInnerShift,
    kOuterScale,
    kOuterShift,
    kCoefficients
  };

  ChainActivation activation = ChainActivation::kNone;
  int64_t columns = 0;
  // [kCoefficients, stride()]. It is borrowed.
  const float* table = nullptr;

  int64_t stride() const { return WholeCacheLines(columns); }
};

// `out` may be `x`.
void ApplyChain(const ChannelChain& chain, int64_t rows, const float* x,
                float* out);

// Adds the gradients of the two scales and the two shifts to `sums`, which is
// [4, stride()] in the table's order. `x_grad` may be null, or `out_grad`.
void ChainGradient(const ChannelChain& chain, int64_t rows, const float* x,
                   const float* out_grad, float* x_grad, float* sums);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_CHANNEL_CHAIN_H_

#include "paddle_ops/operators/compute/channel_chain.h"

#include <cstdint>

#include "paddle_ops/operators/compute/denormals.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/channel_chain.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/elementwise/vector_formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

struct Activated {
  Floats value;
  Floats slope;
};

HWY_INLINE Activated ActivateWithSlope(ChainActivation kind, Floats z) {
  if (kind == ChainActivation::kHardSwish) {
    constexpr formulas::HardSwish kFormula{3, 6, 6};
    return {kFormula.Value(z).lanes, kFormula.Derivative(z).lanes};
  }
  if (kind == ChainActivation::kRelu) {
    const formulas::Real y = formulas::Relu::Value(z);
    return {y.lanes, formulas::Relu::DerivativeFromResult(y).lanes};
  }
  if (kind == ChainActivation::kNone) return {z, Splat(1)};
  constexpr formulas::Relu6 kFormula{6};
  const formulas::Real y = kFormula.Value(z);
  return {y.lanes, kFormula.DerivativeFromResult(y).lanes};
}

// With `sums`, it takes the gradient. The column wraps in one loop, which the
// compiler does not copy for each activation.
void WalkChain(const ChannelChain& shared, int64_t rows, const float* x,
               const float* out_grad, float* out, float* sums) {
  const ChannelChain chain = shared;
  const int64_t n = chain.stride();
  for (int64_t at = 0, i = 0; at < rows * chain.columns;) {
    const int64_t count = HWY_MIN(chain.columns - i, kLanes);
    const LeadingLanes lanes(count);
    const float* own = chain.table + i;
    const Floats u = hn::Sub(lanes.Load(x + at), LoadAll(own));
    const Floats inner = LoadAll(own + ChannelChain::kInnerScale * n);
    const Floats outer = LoadAll(own + ChannelChain::kOuterScale * n);
    const Activated h = ActivateWithSlope(
        chain.activation,
        hn::MulAdd(u, inner, LoadAll(own + ChannelChain::kInnerShift * n)));
    Floats result = hn::MulAdd(h.value, outer,
                               LoadAll(own + ChannelChain::kOuterShift * n));
    if (sums != nullptr) {
      const Floats grad = lanes.Load(out_grad + at);
      const Floats inside = hn::Mul(hn::Mul(grad, outer), h.slope);
      const Floats terms[] = {hn::Mul(inside, u), inside,
                              hn::Mul(grad, h.value), grad};
      PADDLE_OPS_UNROLL
      for (int k = 0; k < 4; ++k)
        StoreAll(hn::Add(LoadAll(sums + k * n + i), terms[k]),
                 sums + k * n + i);
      result = hn::Mul(inside, inner);
    }
    if (out != nullptr) lanes.Store(result, out + at);
    at += count;
    i = i + count < chain.columns ? i + count : 0;
  }
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(WalkChain);

void ApplyChain(const ChannelChain& chain, int64_t rows, const float* x,
                float* out) {
  HWY_DYNAMIC_DISPATCH(WalkChain)(chain, rows, x, nullptr, out, nullptr);
}

void ChainGradient(const ChannelChain& chain, int64_t rows, const float* x,
                   const float* out_grad, float* x_grad, float* sums) {
  const FlushDenormals flush;
  HWY_DYNAMIC_DISPATCH(WalkChain)(chain, rows, x, out_grad, x_grad, sums);
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE

#include "paddle_ops/operators/compute/activation_grad.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/activation_grad.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/activation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats Between(Floats v, float low, float high, Floats inside) {
  return hn::IfThenElseZero(
      hn::And(hn::Gt(v, Splat(low)), hn::Lt(v, Splat(high))), inside);
}

// Of x * sigmoid(gate), given x times the slope of the gate.
HWY_INLINE Floats GatedSlope(Floats gate, Floats scaled_slope) {
  const Floats open = Sigmoid(gate);
  return hn::MulAdd(hn::NegMulAdd(open, open, open), scaled_slope, open);
}

HWY_INLINE Floats Slope(ActivationKind kind, float alpha, float beta,
                        Floats v) {
  const Floats one = Splat(1);
  switch (kind) {
    case ActivationKind::kRelu:
      return hn::IfThenElseZero(hn::Gt(v, Zeros()), one);
    case ActivationKind::kClip:
      return Between(v, alpha, beta, one);
    case ActivationKind::kLeakyRelu:
      return hn::IfThenElse(hn::Gt(v, Zeros()), one, Splat(alpha));
    case ActivationKind::kHardSigmoid:
      return Between(v, 0, 1, Splat(alpha));
    case ActivationKind::kHardSwish:
      return hn::IfThenElse(
          hn::Lt(v, Splat(3)),
          Between(v, -3, 3, hn::MulAdd(v, Splat(1.0F / 3), Splat(0.5F))), one);
    case ActivationKind::kSigmoid:
      return hn::NegMulAdd(v, v, v);
    case ActivationKind::kSwish:
      return GatedSlope(hn::Mul(v, Splat(alpha)), hn::Mul(v, Splat(alpha)));
    case ActivationKind::kTanh:
      return hn::NegMulAdd(v, v, one);
    case ActivationKind::kGelu:
      return GeluSlope(v);
    case ActivationKind::kGeluTanh: {
      const Floats cubic =
          hn::Mul(hn::Mul(v, v), Splat(kGeluTanhFactor * kGeluTanhCubic));
      const Floats linear = Splat(kGeluTanhFactor);
      return GatedSlope(hn::Mul(v, hn::Add(cubic, linear)),
                        hn::Mul(v, hn::MulAdd(cubic, Splat(3), linear)));
    }
    case ActivationKind::kExp:
      return v;
    default:
      return one;
  }
}

void ActivationGradVectors(const Activation& activation, const float* at,
                           const float* out_grad, float* in_grad,
                           int64_t count) {
  const Activation own = activation;
  for (int64_t i = 0; i < count; i += kLanes) {
    const LeadingLanes lanes = LanesFor(count - i);
    lanes.Store(
        hn::Mul(lanes.Load(out_grad + i),
                Slope(own.kind, own.alpha, own.beta, lanes.Load(at + i))),
        in_grad + i);
  }
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(ActivationGradVectors);

void ActivationGrad(const Activation& activation, const float* at,
                    const float* out_grad, float* in_grad, int64_t count) {
  HWY_DYNAMIC_DISPATCH(ActivationGradVectors)
  (activation, at, out_grad, in_grad, count);
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE

#include <cmath>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/epilogue.h"
#include "paddle_ops/operators/nn/requantize_op.h"

namespace paddle_ops::cuda {
namespace {

struct RequantizeBody {
  compute::RequantizeStage stage;
  FloatReader in;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    if (stage.kind == compute::RequantizeStage::Kind::kActivate)
      return out.Set(i, cuda::Activate(stage.activation, in[i]));
    const compute::Rounding& r = stage.rounding;
    const float x = compute::float32::Clamp(in[i] * r.factor, r.low, r.high);
    out.Set(i, (r.halves_to_even ? rintf(x) : roundf(x)) * r.step);
  }
};

struct RequantizeKernel {
  using Op = AnyOperator<RequantizePlan>;

  // Only the CPU's passes join stages, and store levels as int8.
  bool Specialize(const Op& /*op*/, const InferContext& /*c*/,
                  const RequantizePlan& plan) const {
    return plan.lone_stage.has_value();
  }
  void Run(const Op& /*op*/, KernelContext& c,
           const RequantizePlan& plan) const {
    LaunchEach(c.device(), c[kFirstOutput].numel(),
               RequantizeBody{*plan.lone_stage, ReadFloats(c, kFirstInput),
                              WriteFloats(c, kFirstOutput)});
  }
};

}  // namespace

void RegisterRequantizeKernels(OpRegistry& r) {
  r.Add(KernelDef<RequantizeKernel>("@requantize", kDeviceBackEnd, kOnlyFloat));
}

}  // namespace paddle_ops::cuda

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/sequence/lod_reset_op.h"

namespace paddle_ops::cuda {
namespace {

struct LodResetKernel {
  using Op = AnyOperator<LodResetPlan>;

  // A device's kernel cannot resize its output.
  bool Specialize(const Op& /*op*/, const InferContext& /*c*/,
                  const LodResetPlan& plan) const {
    return plan.result.has_value();
  }
  void Run(const Op& /*op*/, KernelContext& c,
           const LodResetPlan& /*plan*/) const {
    c.device().Copy(c.WriteBytes(kFirstOutput), c.ReadBytes(kFirstInput),
                    c[kFirstInput].bytes());
  }
};

}  // namespace

void RegisterLodResetKernels(OpRegistry& r) {
  r.Add(KernelDef<LodResetKernel>("lod_reset", kDeviceBackEnd, kStoredTypes));
}

}  // namespace paddle_ops::cuda

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/conversion.h"

namespace paddle_ops::cuda {
namespace {

struct ConvertKernel {
  using Op = AnyOperator<void>;

  void Run(const Op& /*op*/, KernelContext& c) const {
    LaunchEach(
        c.device(), c[kFirstInput].numel(),
        ConversionBody{c.ReadBytes(kFirstInput), c[kFirstInput].dtype(),
                       c.WriteBytes(kFirstOutput), c[kFirstOutput].dtype()});
  }
};

}  // namespace

void RegisterConvertKernels(OpRegistry& r) {
  r.Add(KernelDef<ConvertKernel>("@convert", kDeviceBackEnd,
                                 Types<int8_t, Half, BFloat16, float>()));
}

}  // namespace paddle_ops::cuda

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/conversion.h"
#include "paddle_ops/operators/tensor/cast_op.h"

namespace paddle_ops::cuda {
namespace {

struct CastKernel {
  using Op = Cast;

  bool Specialize(const Op& op, const InferContext& /*c*/) const {
    return !IsComplex(op.out_dtype);
  }
  void Run(const Op& op, KernelContext& c) const {
    const bool truncates =
        op.out_dtype == DType::kFloat16
            ? op.truncates_float16
            : op.out_dtype == DType::kBFloat16 && op.truncates_bfloat16;
    LaunchEach(c.device(), c[op.x].numel(),
               ConversionBody{c.ReadBytes(op.x), c[op.x].dtype(),
                              c.WriteBytes(op.out), op.out_dtype, truncates});
  }
};

}  // namespace

void RegisterCastKernels(OpRegistry& r) {
  r.Add(KernelDef<CastKernel>("cast", kDeviceBackEnd, kStoredTypes));
}

}  // namespace paddle_ops::cuda

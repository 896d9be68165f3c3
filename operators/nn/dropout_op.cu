#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/epilogue.h"
#include "paddle_ops/operators/nn/dropout_op.h"

namespace paddle_ops::cuda {
namespace {

struct DropoutKernel {
  using Op = Dropout;

  void Run(const Op& op, KernelContext& c) const {
    const float factor = op.upscales_in_training ? 1 : 1 - op.probability;
    LaunchEach(c.device(), c[op.x].numel(),
               EpilogueBody{ReadFloats(c, op.x),
                            {.activation = {.post_scale = factor}},
                            WriteFloats(c, op.out)});
  }
};

}  // namespace

void RegisterDropoutKernels(OpRegistry& r) {
  for (const char* type : {"dropout", "dropout_grad"})
    r.Add(KernelDef<DropoutKernel>(type, kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

#include "paddle_ops/operators/detection/deformable_conv_op.h"

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

void RegisterDeformableConv(OpRegistry& r) {
  for (const char* type : {"deformable_conv", "deformable_conv_v1"}) {
    r.Add(
        OpDef<DeformableConv>(
            type,
            "Convolution whose taps move by Offset, and are weighted by Mask.")
            .Kernels(kFloats)
            .InCudaModule(kDeviceFloats)
            .PrefersDevice());
  }

  r.Add(PirForm{.name = "deformable_conv",
                .operands = {"Input", "Offset", "Filter", "Mask"},
                .results = {"Output"}});
}

}  // namespace paddle_ops

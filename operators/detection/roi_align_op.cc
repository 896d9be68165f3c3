#include "paddle_ops/operators/detection/roi_align_op.h"

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

void RegisterRoiAlign(OpRegistry& r) {
  r.Add(OpDef<RoiAlign>("roi_align",
                        "Pools each box to a fixed size by bilinear samples.")
            .Kernels(kFloats)
            .InCudaModule(kDeviceFloats)
            .PrefersDevice());

  r.Add(PirForm{.name = "roi_align", .operands = {"X", "ROIs", "RoisNum"}});
}

}  // namespace paddle_ops

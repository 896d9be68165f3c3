#include "paddle_ops/operators/detection/grid_sampler_op.h"

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

void RegisterGridSampler(OpRegistry& r) {
  r.Add(
      OpDef<GridSampler>("grid_sampler", "Samples X at positions from -1 to 1.")
          .Kernels(kFloats)
          .InCudaModule(kDeviceFloats));

  r.Add(PirForm{.name = "grid_sample",
                .type = "grid_sampler",
                .operands = {"X", "Grid"},
                .results = {"Output"}});
}

}  // namespace paddle_ops

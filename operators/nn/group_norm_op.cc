#include "paddle_ops/operators/nn/group_norm_op.h"

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/nn/norm_grad.h"

namespace paddle_ops {

void RegisterGroupNorm(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<GroupNorm>("group_norm",
                       "Normalises each group of channels of each sample.")
          .Kernels(kFloats)
          .InCudaModule(kDeviceFloats)
          .Trait(kKeepsRange),
      NormGrad<GroupNorm>());
  AddWithGradient(r,
                  OpDef<GroupNorm>("instance_norm",
                                   "Normalises each channel of each sample.",
                                   {.per_channel = true})
                      .Kernels(kFloats)
                      .InCudaModule(kDeviceFloats)
                      .Trait(kKeepsRange),
                  NormGrad<GroupNorm>{{.per_channel = true}});

  r.Add(PirForm{.name = "group_norm",
                .operands = {"X", "Scale", "Bias"},
                .results = {"Y"},
                .renamed = {{"data_format", "data_layout"}}});
  r.Add(PirForm{.name = "instance_norm",
                .operands = {"X", "Scale", "Bias"},
                .results = {"Y"},
                .renamed = {{"data_format", "data_layout"}}});
}

}  // namespace paddle_ops

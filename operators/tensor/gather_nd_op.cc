#include "paddle_ops/operators/tensor/gather_nd_op.h"

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/indexing.h"

namespace paddle_ops {

void RegisterGatherNd(OpRegistry& r) {
  AddPicking(r, OpDef<GatherNd>(
                    "gather_nd",
                    "The slices of X that the last dim of Index addresses.")
                    .AnyDType()
                    .InCudaModule(kStoredTypes));

  r.Add(PirForm{.name = "gather_nd", .operands = {"X", "Index"}});
}

}  // namespace paddle_ops

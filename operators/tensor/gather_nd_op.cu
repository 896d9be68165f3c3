#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/moves.h"
#include "paddle_ops/operators/tensor/gather_nd_op.h"

namespace paddle_ops::cuda {
namespace {

struct GatherNdKernel {
  using Op = GatherNd;

  void Run(const Op& op, KernelContext& c) const {
    const Shape& shape = c[op.x].shape();
    LaunchGather(c,
                 {1, shape.Product(0, op.Depth(c)),
                  shape.Product(op.Depth(c), shape.rank())},
                 op.Runs(c), op.x, op.out);
  }
};

}  // namespace

void RegisterGatherNdKernels(OpRegistry& r) {
  r.Add(KernelDef<GatherNdKernel>("gather_nd", kDeviceBackEnd, kStoredTypes));
}

}  // namespace paddle_ops::cuda

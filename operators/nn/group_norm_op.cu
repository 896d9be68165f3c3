#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/normalization.h"
#include "paddle_ops/operators/nn/group_norm_op.h"

namespace paddle_ops::cuda {
namespace {

// A run is one group of one sample, whose elements need not be neighbours.
struct GroupNormBody {
  // It is that of one sample, around its channels.
  compute::AxisSplit sample;
  int64_t groups;
  FloatReader in;
  ScaleAndBias affine;
  float epsilon;
  FloatWriter out;

  template <class Team>
  PADDLE_OPS_ON_DEVICE void operator()(const AxisRun<Team>& run) const {
    const int64_t row = sample.extent * sample.inner;
    const int64_t piece = row / groups;
    const int64_t first =
        run.index / groups * sample.outer * row + run.index % groups * piece;
    const auto offset = [&](int64_t k) {
      return first + k / piece * row + k % piece;
    };
    const Standardizer standard(
        run, epsilon, [&](int64_t k, int64_t) { return in[offset(k)]; });
    run.ForEach([&](int64_t k, int64_t) {
      const int64_t at = offset(k);
      out.Set(at, affine(standard(in[at]), at / sample.inner % sample.extent));
    });
  }
};

struct GroupNormKernel {
  using Op = GroupNorm;

  void Run(const Op& op, KernelContext& c,
           const compute::AxisSplit& split) const {
    if (c[op.x].numel() == 0) return;
    const int64_t batch = c[op.x].dim(0);
    const int64_t groups = op.per_channel ? split.extent : op.groups;
    LaunchAlongAxis(
        c.device(), {batch * groups, c[op.x].numel() / batch / groups},
        GroupNormBody{{split.outer / batch, split.extent, split.inner},
                      groups,
                      ReadFloats(c, op.x),
                      {ReadFloats(c, op.scale), ReadFloats(c, op.bias)},
                      op.epsilon,
                      WriteFloats(c, op.y)});
  }
};

}  // namespace

void RegisterGroupNormKernels(OpRegistry& r) {
  for (const char* type : {"group_norm", "instance_norm"})
    r.Add(KernelDef<GroupNormKernel>(type, kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

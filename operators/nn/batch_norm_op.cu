// This kernel also serves affine_channel, which has no statistics.

#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/normalization.h"
#include "paddle_ops/operators/nn/affine_channel_op.h"
#include "paddle_ops/operators/nn/batch_norm_op.h"

namespace paddle_ops::cuda {
namespace {

// The statistics may be null.
struct ChannelNormBody {
  compute::AxisSplit channels;
  FloatReader in;
  ScaleAndBias affine;
  FloatWriter out;
  float epsilon;
  FloatReader mean;
  FloatReader variance;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const int64_t k = i / channels.inner % channels.extent;
    const float x =
        mean ? (in[i] - mean[k]) / sqrtf(variance[k] + epsilon) : in[i];
    out.Set(i, affine(x, k));
  }
};

template <class Norm>
struct ChannelNormKernel {
  using Op = Norm;

  void Run(const Op& op, KernelContext& c,
           const compute::AxisSplit& split) const {
    ChannelNormBody body{split,
                         ReadFloats(c, op.x),
                         {ReadFloats(c, op.scale), ReadFloats(c, op.bias)},
                         WriteFloats(c, op.y),
                         op.epsilon};
    if constexpr (std::is_same_v<Op, BatchNorm>) {
      body.mean = ReadFloats(c, op.mean);
      body.variance = ReadFloats(c, op.variance);
    }
    LaunchEach(c.device(), c[op.x].numel(), body);
  }
};

}  // namespace

void RegisterBatchNormKernels(OpRegistry& r) {
  r.Add(KernelDef<ChannelNormKernel<BatchNorm>>("batch_norm", kDeviceBackEnd,
                                                kDeviceFloats));
  r.Add(KernelDef<ChannelNormKernel<AffineChannel>>(
      "affine_channel", kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

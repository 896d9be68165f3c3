#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/normalization.h"
#include "paddle_ops/operators/nn/layer_norm_op.h"

namespace paddle_ops::cuda {
namespace {

struct LayerNormBody {
  FloatReader in;
  ScaleAndBias affine;
  float epsilon;
  FloatWriter out;

  template <class Team>
  PADDLE_OPS_ON_DEVICE void operator()(const AxisRun<Team>& run) const {
    const Standardizer standard(run, epsilon,
                                [&](int64_t, int64_t at) { return in[at]; });
    run.ForEach([&](int64_t k, int64_t at) {
      out.Set(at, affine(standard(in[at]), k));
    });
  }
};

struct LayerNormKernel {
  using Op = LayerNorm;

  void Run(const Op& op, KernelContext& c,
           const compute::AxisSplit& split) const {
    LaunchAlongAxis(
        c.device(), split,
        LayerNormBody{ReadFloats(c, op.x),
                      {ReadFloats(c, op.scale), ReadFloats(c, op.bias)},
                      op.epsilon,
                      WriteFloats(c, op.y)});
  }
};

}  // namespace

void RegisterLayerNormKernels(OpRegistry& r) {
  r.Add(
      KernelDef<LayerNormKernel>("layer_norm", kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

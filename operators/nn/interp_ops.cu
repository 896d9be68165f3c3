#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/compute/resize.h"
#include "paddle_ops/operators/cuda/floats.h"
#include "paddle_ops/operators/cuda/memory.h"
#include "paddle_ops/operators/cuda/voxel.h"

namespace paddle_ops::cuda {
namespace {

// See compute/resize.h.
struct ResizeBody {
  struct Axis {
    int64_t in;
    int64_t out;
    int taps;
    const int64_t* indices;
    const float* weights;
  };
  Axis axes[3];
  int64_t channels;
  FloatReader in;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const Voxel voxel(i, channels, axes);
    float sum = 0;
    for (int tap = 0; tap < axes[0].taps * axes[1].taps * axes[2].taps; ++tap) {
      int64_t pixel = voxel.image;
      float weight = 1;
      for (int d = 0, rest = tap; d < 3; rest /= axes[d++].taps) {
        const int64_t entry = voxel.at[d] * axes[d].taps + rest % axes[d].taps;
        pixel = pixel * axes[d].in + axes[d].indices[entry];
        weight *= axes[d].weights[entry];
      }
      sum += weight * in[pixel * channels + voxel.channel];
    }
    out.Set(i, sum);
  }
};

struct InterpKernel {
  using Op = AnyOperator<compute::ResizeShape>;
  struct Plan : compute::ResizeShape {
    Table<int64_t> indices[3];
    Table<float> weights[3];
  };

  std::optional<Plan> Specialize(const Op& /*op*/, const InferContext& /*c*/,
                                 const compute::ResizeShape& shape) const {
    return Plan{shape};
  }
  void Run(const Op& /*op*/, KernelContext& c, const Plan& plan) const {
    ResizeBody body{{},
                    plan.channels,
                    ReadFloats(c, kFirstInput),
                    WriteFloats(c, kFirstOutput)};
    if (c[kFirstOutput].shape() == c[kFirstInput].shape())
      return c.device().Copy(body.out.data, body.in.data,
                             c[kFirstInput].bytes());
    for (int i = 0; i < 3; ++i) {
      const compute::ResizeAxis& axis = plan.axes[i];
      body.axes[i] = {axis.in, axis.out(), axis.taps,
                      plan.indices[i].OnDevice(c, axis.indices),
                      plan.weights[i].OnDevice(c, axis.weights)};
    }
    LaunchEach(c.device(), c[kFirstOutput].numel(), body);
  }
};

}  // namespace

void RegisterInterpKernels(OpRegistry& r) {
  for (const char* method :
       {"nearest", "linear", "bilinear", "trilinear", "bicubic"}) {
    for (const char* suffix : {"_interp", "_interp_v2"})
      r.Add(KernelDef<InterpKernel>(StrCat(method, suffix), kDeviceBackEnd,
                                    kDeviceFloats));
  }
}

}  // namespace paddle_ops::cuda

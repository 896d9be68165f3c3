#include <limits>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/memory.h"
#include "paddle_ops/operators/cuda/teams.h"
#include "paddle_ops/operators/cuda/voxel.h"
#include "paddle_ops/operators/nn/pool_ops.h"

namespace paddle_ops::cuda {
namespace {

// See compute/pool.h.
struct PoolBody {
  struct Axis {
    int64_t in;
    int64_t out;
    const compute::PoolWindow* windows;
  };
  Axis axes[3];
  int64_t channels;
  bool is_max;
  FloatReader in;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const Voxel voxel(i, channels, axes);
    const compute::PoolWindow z = axes[0].windows[voxel.at[0]];
    const compute::PoolWindow y = axes[1].windows[voxel.at[1]];
    const compute::PoolWindow x = axes[2].windows[voxel.at[2]];
    float result = is_max ? std::numeric_limits<float>::lowest() : 0;
    for (int64_t plane = z.begin; plane < z.end; ++plane) {
      for (int64_t row = y.begin; row < y.end; ++row) {
        const int64_t start =
            ((voxel.image * axes[0].in + plane) * axes[1].in + row) *
            axes[2].in;
        for (int64_t column = x.begin; column < x.end; ++column) {
          const float value = in[(start + column) * channels + voxel.channel];
          result = !is_max ? result + value : value < result ? result : value;
        }
      }
    }
    const auto divisor = static_cast<float>(z.divisor * y.divisor * x.divisor);
    out.Set(i, is_max ? result : result / divisor);
  }
};

struct PoolKernel {
  using Op = Pool;
  struct Plan : compute::PoolShape {
    Table<compute::PoolWindow> tables[3];
  };

  std::optional<Plan> Specialize(const Op& /*op*/, const InferContext& /*c*/,
                                 const compute::PoolShape& shape) const {
    return Plan{shape};
  }
  void Run(const Op& op, KernelContext& c, const Plan& plan) const {
    PoolBody body{{},
                  plan.channels,
                  op.is_max,
                  ReadFloats(c, op.x),
                  WriteFloats(c, op.out)};
    if (Op::IsGlobalMean(plan)) {
      const int64_t cells = plan.in[0] * plan.in[1] * plan.in[2];
      return LaunchAlongAxis(
          c.device(), {plan.images, cells, plan.channels},
          DividedSumBody{body.in, static_cast<double>(cells), body.out});
    }
    for (int i = 0; i < 3; ++i)
      body.axes[i] = {plan.in[i], std::ssize(plan.windows[i]),
                      plan.tables[i].OnDevice(c, plan.windows[i])};
    LaunchEach(c.device(), c[op.out].numel(), body);
  }
};

}  // namespace

void RegisterPoolKernels(OpRegistry& r) {
  for (const char* type : {"pool2d", "pool3d"})
    r.Add(KernelDef<PoolKernel>(type, kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

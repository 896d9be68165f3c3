#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/floats.h"
#include "paddle_ops/operators/detection/grid_sampler_op.h"

namespace paddle_ops::cuda {
namespace {

struct GridSamplerBody {
  GridSampler op;
  int64_t channels;
  int64_t height;
  int64_t width;
  int64_t points;
  FloatReader in;
  FloatReader grid;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const int64_t plane = i / points;
    const int64_t point = plane / channels * points + i % points;
    out.Set(i, op.SampleAt(grid[2 * point], grid[2 * point + 1], height,
                           width)(in + plane * height * width));
  }
};

struct GridSamplerKernel {
  using Op = GridSampler;

  void Run(const Op& op, KernelContext& c) const {
    const Shape& shape = c[op.x].shape();
    LaunchEach(
        c.device(), c[op.out].numel(),
        GridSamplerBody{op, shape[1], shape[2], shape[3],
                        c[op.out].shape().Product(2, 4), ReadFloats(c, op.x),
                        ReadFloats(c, op.grid), WriteFloats(c, op.out)});
  }
};

}  // namespace

void RegisterGridSamplerKernels(OpRegistry& r) {
  r.Add(KernelDef<GridSamplerKernel>("grid_sampler", kDeviceBackEnd,
                                     kDeviceFloats));
}

}  // namespace paddle_ops::cuda

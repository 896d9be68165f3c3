#include <algorithm>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/cuda/floats.h"

namespace paddle_ops::cuda {
namespace {

struct PReluBody {
  compute::StridedLoop<2> walk;
  FloatReader in;
  FloatReader slopes;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const float x = in[i];
    out.Set(i, std::max(x, 0.0F) + std::min(x, 0.0F) * slopes[walk.At(i)[1]]);
  }
};

struct PReluKernel {
  using Op = AnyOperator<compute::StridedLoop<2>>;

  void Run(const Op& /*op*/, KernelContext& c,
           const compute::StridedLoop<2>& walk) const {
    LaunchEach(
        c.device(), walk.size(),
        PReluBody{walk, ReadFloats(c, kFirstInput), ReadFloats(c, kSecondInput),
                  WriteFloats(c, kFirstOutput)});
  }
};

}  // namespace

void RegisterPreluKernels(OpRegistry& r) {
  r.Add(KernelDef<PReluKernel>("prelu", kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

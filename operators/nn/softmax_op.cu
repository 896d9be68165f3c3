#include <cmath>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/compute/elementwise/scalar_formulas.h"
#include "paddle_ops/operators/cuda/teams.h"
#include "paddle_ops/operators/nn/softmax_op.h"

namespace paddle_ops::cuda {
namespace {

struct SoftmaxBody {
  FloatReader in;
  bool takes_log;
  FloatWriter out;

  template <class Team>
  PADDLE_OPS_ON_DEVICE void operator()(const AxisRun<Team>& run) const {
    const auto top = static_cast<float>(
        run.Max([&](int64_t, int64_t at) { return in[at]; }));
    // Paddle puts this floor on an exponent.
    const auto shifted = [&](int64_t at) {
      return compute::float32::Clamp(in[at] - top, -64, 0);
    };
    const auto total = static_cast<float>(
        run.Sum([&](int64_t, int64_t at) { return expf(shifted(at)); }));
    run.ForEach([&](int64_t, int64_t at) {
      out.Set(at, takes_log ? shifted(at) - logf(total)
                            : expf(shifted(at)) / total);
    });
  }
};

struct SoftmaxKernel {
  using Op = Softmax;

  void Run(const Op& op, KernelContext& c,
           const compute::AxisSplit& split) const {
    LaunchAlongAxis(
        c.device(), split,
        SoftmaxBody{ReadFloats(c, op.x), op.takes_log, WriteFloats(c, op.out)});
  }
};

}  // namespace

void RegisterSoftmaxKernels(OpRegistry& r) {
  for (const char* type : {"softmax", "log_softmax"})
    r.Add(KernelDef<SoftmaxKernel>(type, kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

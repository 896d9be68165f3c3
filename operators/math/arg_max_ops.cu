#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/moves.h"
#include "paddle_ops/operators/cuda/teams.h"

namespace paddle_ops::cuda {
namespace {

// With a `sign` of -1 it finds the minimum. It ignores NaNs, and gives 0 if
// there is nothing else.
struct ArgMaxBody {
  FloatReader in;
  float sign;
  void* out;
  size_t index_size;

  template <class Team>
  PADDLE_OPS_ON_DEVICE void operator()(const AxisRun<Team>& run) const {
    const double top =
        run.Max([&](int64_t, int64_t at) { return sign * in[at]; });
    const double first = -run.Max([&](int64_t k, int64_t at) {
      return sign * in[at] == top ? -static_cast<double>(k) : NAN;
    });
    run.Once([&] {
      SetElement(out, run.index, first > 0 ? static_cast<uint64_t>(first) : 0,
                 index_size);
    });
  }
};

template <int kSign>
struct ArgMaxKernel {
  using Op = AnyOperator<compute::AxisSplit>;

  void Run(const Op& /*op*/, KernelContext& c,
           const compute::AxisSplit& split) const {
    LaunchAlongAxis(c.device(), split,
                    ArgMaxBody{ReadFloats(c, kFirstInput), kSign,
                               c.WriteBytes(kFirstOutput),
                               SizeOf(c[kFirstOutput].dtype())});
  }
};

}  // namespace

void RegisterArgMaxKernels(OpRegistry& r) {
  r.Add(KernelDef<ArgMaxKernel<1>>("arg_max", kDeviceBackEnd, kDeviceFloats));
  r.Add(KernelDef<ArgMaxKernel<-1>>("arg_min", kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

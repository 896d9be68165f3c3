#include <cstddef>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/epilogue.h"
#include "paddle_ops/operators/math/sum_op.h"

namespace paddle_ops::cuda {
namespace {

struct SumKernel {
  using Op = AnyOperator<SumPlan>;

  void Run(const Op& /*op*/, KernelContext& c, const SumPlan& plan) const {
    if (plan.terms.empty()) return;
    const FloatWriter out = WriteFloats(c, kFirstOutput);
    FloatReader total = ReadFloats(c, plan.terms[0]);
    for (size_t i = 1; i < plan.terms.size(); ++i) {
      LaunchEach(
          c.device(), c[kFirstOutput].numel(),
          EpilogueBody{total, {.addend = ReadFloats(c, plan.terms[i])}, out});
      total = out.reader();
    }
    c.device().Copy(out.data, total.data, c[kFirstOutput].bytes());
  }
};

}  // namespace

void RegisterSumKernels(OpRegistry& r) {
  r.Add(KernelDef<SumKernel>("sum", kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda

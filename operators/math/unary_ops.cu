#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/compute/elementwise/scalar_formulas.h"
#include "paddle_ops/operators/cuda/floats.h"
#include "paddle_ops/operators/math/unary_ops.h"

namespace paddle_ops::cuda {
namespace {

template <class Formula>
struct UnaryBody {
  Formula formula;
  FloatReader in;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    out.Set(i, formula.Value(in[i]));
  }
};

template <class Formula>
struct UnaryKernel {
  using Op = AnyOperator<UnaryPlan>;

  void Run(const Op& /*op*/, KernelContext& c, const UnaryPlan& plan) const {
    LaunchEach(c.device(), c[kFirstInput].numel(),
               UnaryBody<Formula>{
                   compute::WithAttrs<Formula, float>(plan.attrs),
                   ReadFloats(c, kFirstInput), WriteFloats(c, kFirstOutput)});
  }
};

template <class... Formula>
void AddUnaryKernels(OpRegistry& r, compute::FormulaList<Formula...> /*list*/) {
  (r.Add(KernelDef<UnaryKernel<Formula>>(Formula::kInfo.type, kDeviceBackEnd,
                                         kDeviceFloats)),
   ...);
}

}  // namespace

void RegisterUnaryKernels(OpRegistry& r) {
  AddUnaryKernels(r, compute::float32::Formulas());
}

}  // namespace paddle_ops::cuda

#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/compute/elementwise/scalar_formulas.h"
#include "paddle_ops/operators/cuda/floats.h"
#include "paddle_ops/operators/math/binary_ops.h"

namespace paddle_ops::cuda {
namespace {

template <class Formula>
struct BinaryBody {
  compute::StridedLoop<3> walk;
  FloatReader a;
  FloatReader b;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const auto at = walk.At(i);
    out.Set(i, Formula::Value(a[at[1]], b[at[2]]));
  }
};

struct BinaryLauncher {
  KernelContext& c;
  const BinaryPlan& plan;

  template <class Formula>
  void operator()() const {
    LaunchEach(c.device(), plan.walk.size(),
               BinaryBody<Formula>{plan.walk, ReadFloats(c, kFirstInput),
                                   ReadFloats(c, kSecondInput),
                                   WriteFloats(c, kFirstOutput)});
  }
};

struct BinaryKernel {
  using Op = AnyOperator<BinaryPlan>;

  void Run(const Op& /*op*/, KernelContext& c, const BinaryPlan& plan) const {
    VisitFormula(compute::float32::BinaryFormulas(),
                 static_cast<int>(*plan.formula), BinaryLauncher{c, plan});
  }
};

struct OrderingBody {
  compute::StridedLoop<3> walk;
  FloatReader a;
  FloatReader b;
  bool wants_less;
  bool takes_equal;
  bool* out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const auto at = walk.At(i);
    const float x = a[at[1]];
    const float y = b[at[2]];
    out[i] = (wants_less ? x < y : x > y) || (takes_equal && x == y);
  }
};

template <bool kWantsLess, bool kTakesEqual>
struct OrderingKernel {
  using Op = AnyOperator<BinaryPlan>;

  void Run(const Op& /*op*/, KernelContext& c, const BinaryPlan& plan) const {
    LaunchEach(c.device(), plan.walk.size(),
               OrderingBody{plan.walk, ReadFloats(c, kFirstInput),
                            ReadFloats(c, kSecondInput), kWantsLess,
                            kTakesEqual, c.Write<bool>(kFirstOutput)});
  }
};

template <bool kWantsLess, bool kTakesEqual>
void AddOrdering(OpRegistry& r, const char* type) {
  r.Add(KernelDef<OrderingKernel<kWantsLess, kTakesEqual>>(type, kDeviceBackEnd,
                                                           kDeviceFloats));
}

}  // namespace

void RegisterBinaryKernels(OpRegistry& r) {
  for (const char* type :
       {"elementwise_add", "elementwise_sub", "elementwise_mul",
        "elementwise_div", "elementwise_floordiv", "elementwise_mod",
        "elementwise_pow", "elementwise_max", "elementwise_min",
        "elementwise_fmax", "elementwise_fmin", "atan2"})
    r.Add(KernelDef<BinaryKernel>(type, kDeviceBackEnd, kDeviceFloats));
  AddOrdering<true, false>(r, "less_than");
  AddOrdering<true, true>(r, "less_equal");
  AddOrdering<false, false>(r, "greater_than");
  AddOrdering<false, true>(r, "greater_equal");
}

}  // namespace paddle_ops::cuda

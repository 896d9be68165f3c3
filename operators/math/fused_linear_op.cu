#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/products.h"
#include "paddle_ops/operators/math/fused_linear_op.h"

namespace paddle_ops::cuda {
namespace {

struct FusedLinearKernel {
  using Op = FusedLinear;
  struct Plan {
    Product product;
    int64_t columns;
    ResidualPlan residual;
  };

  std::optional<Plan> Specialize(const Op& op, const InferContext& /*c*/,
                                 const Op::Plan& plan) const {
    compute::MatMulSize size = plan.size;
    size.transpose_b = op.transpose_weight;
    return Plan{Product({size}), size.columns, plan.residual};
  }
  void Run(const Op& op, KernelContext& c, const Plan& plan) const {
    MultiplyWithResidual(
        c, plan.residual,
        {ReadFloats(c, op.bias),
         {1, plan.columns},
         ReadFloats(c, op.residual),
         op.activation},
        op.out, [&](const Epilogue& epilogue, FloatWriter out) {
          plan.product.Run(c, ReadFloats(c, op.x), ReadFloats(c, op.weight),
                           out, epilogue);
        });
  }
};

}  // namespace

void RegisterFusedLinearKernels(OpRegistry& r) {
  r.Add(KernelDef<FusedLinearKernel>("@fused_linear", kDeviceBackEnd,
                                     kDeviceFloats));
}

}  // namespace paddle_ops::cuda

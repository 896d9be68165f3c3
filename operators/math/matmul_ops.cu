// These kernels also serve mul.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/products.h"
#include "paddle_ops/operators/math/products.h"

namespace paddle_ops::cuda {
namespace {

struct ProductKernel {
  using Op = AnyOperator<ProductPlan>;
  struct Plan : ProductPlan {
    // It takes one run of matrices that are evenly spaced.
    Product run;
  };

  std::optional<Plan> Specialize(const Op& /*op*/, const InferContext& /*c*/,
                                 const ProductPlan& plan) const {
    const compute::StridedLoop<3>& walk = plan.batches;
    return Plan{plan, Product({.size = plan.size,
                               .alpha = plan.alpha,
                               .count = walk.run_length(),
                               .a_step = walk.steps()[1] * plan.cells()[1],
                               .b_step = walk.steps()[2] * plan.cells()[2]})};
  }
  void Run(const Op& /*op*/, KernelContext& c, const Plan& plan) const {
    const auto cells = plan.cells();
    const compute::StridedLoop<3>& walk = plan.batches;
    for (int64_t first = 0; first < walk.size(); first += walk.run_length()) {
      const auto at = walk.At(first);
      plan.run.Run(c, ReadFloats(c, kFirstInput) + at[1] * cells[1],
                   ReadFloats(c, kSecondInput) + at[2] * cells[2],
                   WriteFloats(c, kFirstOutput) + first * cells[0]);
    }
  }
};

struct ProductGradKernel {
  using Op = AnyOperator<ProductGradPlan>;
  struct Plan : ProductGradPlan {
    std::array<Product, 2> products;
  };

  std::optional<Plan> Specialize(const Op& /*op*/, const InferContext& /*c*/,
                                 const ProductGradPlan& plan) const {
    if (plan.forward.batches.size() != 1) return std::nullopt;
    const auto product = [&](const ProductGradPlan::Side& side) {
      return Product({.size = side.size, .alpha = plan.forward.alpha});
    };
    return Plan{plan, {product(plan.sides[0]), product(plan.sides[1])}};
  }
  void Run(const Op& /*op*/, KernelContext& c, const Plan& plan) const {
    for (size_t i = 0; i < plan.sides.size(); ++i) {
      const ProductGradPlan::Side& side = plan.sides[i];
      if (!side.grad) continue;
      const FloatReader grad = ReadFloats(c, plan.out_grad);
      const FloatReader other = ReadFloats(c, side.other);
      plan.products[i].Run(c, side.out_grad_is_left ? grad : other,
                           side.out_grad_is_left ? other : grad,
                           WriteFloats(c, side.grad));
    }
  }
};

}  // namespace

void RegisterMatmulKernels(OpRegistry& r) {
  for (const char* type : {"matmul", "matmul_v2", "bmm", "mul"}) {
    r.Add(KernelDef<ProductKernel>(type, kDeviceBackEnd, kDeviceFloats));
    r.Add(KernelDef<ProductGradKernel>(StrCat(type, "_grad"), kDeviceBackEnd,
                                       kOnlyFloat));
  }
}

}  // namespace paddle_ops::cuda

#ifndef PADDLE_OPS_OPERATORS_MATH_PRODUCT_GRAD_H_
#define PADDLE_OPS_OPERATORS_MATH_PRODUCT_GRAD_H_

#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/products.h"

namespace paddle_ops {

// The gradient of a product of `x` and `y` whose plan is a ProductPlan.
template <class Forward>
struct ProductGrad : GradOf<Forward> {
  using GradOf<Forward>::GradOf;
  Output y_grad;

  void Describe(Schema& s) {
    GradOf<Forward>::Describe(s).Optional();
    s.Out("Y@GRAD", y_grad).Optional();
  }
  ProductGradPlan Infer(InferContext& c) const {
    using Size = compute::MatMulSize;
    ProductGradPlan plan{GradOf<Forward>::Infer(c), this->out_grad};
    const auto [rows, depth, columns, transpose_a, transpose_b] =
        plan.forward.size;
    plan.sides[0] = {this->x_grad, this->y, !transpose_a,
                     transpose_a
                         ? Size{depth, columns, rows, transpose_b, true}
                         : Size{rows, columns, depth, false, !transpose_b}};
    plan.sides[1] = {y_grad, this->x, transpose_b,
                     transpose_b
                         ? Size{columns, rows, depth, true, transpose_a}
                         : Size{depth, rows, columns, !transpose_a, false}};
    c.Set(y_grad, c[this->y]);
    c.SetFlops(2 * static_cast<double>(c[this->out_grad].numel()) *
               static_cast<double>(depth) * (this->x_grad && y_grad ? 2 : 1));
    return plan;
  }

  // `operand` is 1 for X and 2 for Y, as in the plan's batches.
  template <class T>
  static void RunSide(KernelContext& c, const ProductGradPlan& plan,
                      int operand) {
    const ProductGradPlan::Side& side = plan.sides[operand - 1];
    if (!side.grad) return;
    if (c[side.grad].numel() == 0 || c[plan.out_grad].numel() == 0) {
      Zeroed<T>(c, side.grad);
      return;
    }
    const auto cells = plan.forward.cells();
    T* result = c.Write<T>(side.grad);
    const auto multiply = [&](const auto& at, T* to) {
      const T* a = c.Read<T>(plan.out_grad) + at[0] * cells[0];
      const T* b = c.Read<T>(side.other) + at[3 - operand] * cells[3 - operand];
      compute::MatMul(side.size, side.out_grad_is_left ? a : b,
                      side.out_grad_is_left ? b : a, to, c.pool());
    };
    const compute::StridedLoop<3>& batches = plan.forward.batches;
    if (c[side.grad].numel() / cells[operand] == batches.size()) {
      c.pool().ParallelRanges(
          batches.size(), 1, [&](int64_t begin, int64_t end) {
            batches.ForEach(begin, end, [&](const auto& at) {
              multiply(at, result + at[operand] * cells[operand]);
            });
          });
    } else {
      Zeroed<T>(c, side.grad);
      T* share = c.Scratch<T>(cells[operand]);
      batches.ForEach(0, batches.size(), [&](const auto& at) {
        multiply(at, share);
        T* to = result + at[operand] * cells[operand];
        std::transform(to, to + cells[operand], share, to, Add<T>);
      });
    }
    for (int64_t i = 0; plan.forward.alpha != 1 && i < c[side.grad].numel();
         ++i)
      result[i] *= plan.forward.alpha;
  }
  template <class T>
  void Run(KernelContext& c, const ProductGradPlan& plan) const {
    for (const int operand : {1, 2}) RunSide<T>(c, plan, operand);
  }
};

template <class Op>
void AddProduct(OpRegistry& r, const char* type, const char* summary,
                Op op = {}) {
  OpDef<Op> def(type, summary, op);
  if constexpr (requires { &Op::AsBatched; }) {
    def.Trait([](const Op& product) { return product.AsBatched(); });
    def.Kernels(kComplexes);
  }
  r.Add(def.Trait([](const Op& product) { return product.AsLinear(); })
            .Kernels(kNumbers)
            .InCudaModule(kDeviceFloats)
            .Gradient(ByGradOperator));
  r.Add(GradDef(type, ProductGrad<Op>(op))
            .Kernels(kFloats)
            .InCudaModule(kOnlyFloat));
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_MATH_PRODUCT_GRAD_H_

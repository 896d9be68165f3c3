// The residual of a fused product. Passes do not know shapes, so one that turns
// out to broadcast takes a slower path.

#ifndef PADDLE_OPS_OPERATORS_NN_RESIDUAL_H_
#define PADDLE_OPS_OPERATORS_NN_RESIDUAL_H_

#include <algorithm>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/elementwise/binary.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {

// The dtype of a fused product's result. A product of levels gives float32.
inline DType SumDType(const TensorMeta& input) {
  return IsFloat(input.dtype()) ? input.dtype() : DType::kFloat32;
}

struct ResidualPlan {
  Shape product;
  Shape result;
  std::optional<compute::StridedLoop<3>> broadcast;
};

inline ResidualPlan PlanResidual(const InferContext& c, const Shape& product,
                                 Input residual) {
  if (!residual || c[residual].shape() == product) return {product, product};
  const Shape result = BroadcastShapes(product, c[residual].shape());
  return {product, result, BroadcastLoop(result, product, c[residual].shape())};
}

// The residual's elements, copied to `saved` if the output is about to replace
// them.
inline const float* ReadUnaliased(const KernelContext& c, Input residual,
                                  Output out, AlignedArray<float>& saved) {
  const auto* elements = c.Read<float>(residual);
  if (!residual || elements != c.Write<float>(out)) return elements;
  saved = AlignedArray<float>(c[residual].numel());
  std::copy_n(elements, saved.size(), saved.data());
  return saved.data();
}

// multiply(epilogue, to) computes the product.
inline void RunWithResidual(
    KernelContext& c, const ResidualPlan& plan,
    const compute::Epilogue& epilogue, Output out,
    FunctionRef<void(const compute::Epilogue&, float*)> multiply) {
  if (c[out].numel() == 0) return;
  auto* result = c.Write<float>(out);
  if (!plan.broadcast) {
    multiply(epilogue, result);
    return;
  }
  AlignedArray<float> smaller(
      plan.product == plan.result ? 0 : plan.product.NumElements());
  float* product = smaller.empty() ? result : smaller.data();
  multiply({.bias = epilogue.bias, .scales = epilogue.scales}, product);
  compute::Binary(compute::BinaryKind::kAdd, *plan.broadcast, product,
                  epilogue.addend, result, c.pool());
  compute::Activate(epilogue.activation, result, result, c[out].numel());
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_NN_RESIDUAL_H_

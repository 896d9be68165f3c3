#include "paddle_ops/operators/math/fused_linear_op.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/gemm/epilogue.h"
#include "paddle_ops/operators/compute/gemm/packed_product.h"
#include "paddle_ops/operators/math/products.h"
#include "paddle_ops/operators/nn/fused_activation.h"
#include "paddle_ops/operators/nn/residual.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

void FusedLinear::Describe(Schema& s) {
  s.In("X", x);
  s.In("Weight", weight);
  s.In("Bias", bias).Optional();
  s.In("Residual", residual).Optional();
  s.Out("Out", out);
  s.Attr("x_num_col_dims", x_num_col_dims);
  s.Attr("transpose_weight", transpose_weight);
  DescribeActivation(s, activation);
}

std::shared_ptr<const FusedLinear::FloatProduct> FusedLinear::Pack(
    const TensorMeta& meta, const float* data) const {
  const int64_t depth = meta.dim(transpose_weight ? 1 : 0);
  const int64_t columns = meta.dim(transpose_weight ? 0 : 1);
  return compute::PackProduct(data, depth, columns, transpose_weight);
}

void FusedLinear::Prepare(PrepareContext& c) {
  const Tensor* constant = c.Constant(weight);
  if (constant == nullptr || constant->rank() != 2 ||
      constant->dtype() != DType::kFloat32)
    return;
  packed = Pack(*constant, constant->data<float>());
  c.Release(weight);
}

FusedLinear::Plan FusedLinear::Infer(InferContext& c) const {
  c.RequireRank(weight, 2, "Weight");
  c.RequireSameDType(x, weight);
  Plan plan;
  const Shape shape = FlattenedProduct(
      c[x], x_num_col_dims < 0 ? c[x].rank() - 1 : x_num_col_dims,
      c[weight].dim(transpose_weight ? 1 : 0),
      {c[weight].dim(transpose_weight ? 0 : 1)}, plan.size);
  Require(!bias || c[bias].numel() == plan.size.columns,
          "Bias must have one value for each column");
  plan.residual = PlanResidual(c, shape, residual);
  c.Set(out, SumDType(c[x]), plan.residual.result, x);
  c.SetFlops(2 * static_cast<double>(shape.NumElements()) *
             static_cast<double>(plan.size.depth));
  return plan;
}

void FusedLinear::RunPacked(KernelContext& c, const Plan& plan,
                            const FloatProduct& product) const {
  RunWithResidual(c, plan.residual,
                  {c.Read<float>(bias), c.Read<float>(residual), activation},
                  out, [&](const compute::Epilogue& epilogue, float* to) {
                    const size_t bytes =
                        product.ScratchBytes(plan.size.rows, c.pool().size());
                    product.Run(
                        c.Read<float>(x), plan.size.rows, epilogue, to,
                        c.Scratch<std::byte>(static_cast<int64_t>(bytes)),
                        c.pool());
                  });
}

void FusedLinear::Run(KernelContext& c, const Plan& plan) const {
  RunPacked(c, plan,
            packed ? *packed : *Pack(c[weight], c.Read<float>(weight)));
}

void RegisterFusedLinear(OpRegistry& r) {
  r.Add(OpDef<FusedLinear>(
            "@fused_linear",
            "activation(X Weight + Bias + Residual) post_scale + post_shift.")
            .SharedKernel(DType::kFloat32)
            .Trait([](const FusedLinear& op) {
              return std::optional(traits::FusedProduct{
                  op.weight, op.transpose_weight, op.activation});
            })
            .InCudaModule(kDeviceFloats)
            .Internal());
}

}  // namespace paddle_ops

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/nn/layer_norm_op.h"
#include "paddle_ops/operators/nn/residual.h"

namespace paddle_ops {
namespace {

struct AddLayerNorm : LayerNorm {
  struct Plan {
    compute::AxisSplit split;
    ResidualPlan terms;
  };

  Input residual;
  Output sum;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Residual", residual);
    s.In("Scale", scale).Optional();
    s.In("Bias", bias).Optional();
    s.Out("Y", y);
    s.Out("Sum", sum).Optional().MayReuse(x).MayReuse(residual);
    s.Attr("epsilon", epsilon);
    s.Attr("begin_norm_axis", begin_norm_axis);
  }
  Plan Infer(InferContext& c) const {
    c.RequireSameDType(x, residual);
    const ResidualPlan terms = PlanResidual(c, c[x].shape(), residual);
    for (const Output output : {y, sum})
      c.Set(output, c[x].dtype(), terms.result, x);
    return {Split(c, terms.result), terms};
  }
  void Run(KernelContext& c, const Plan& plan) const {
    const compute::AxisSplit& split = plan.split;
    auto* total = c.Write<float>(sum ? sum : y);
    if (!plan.terms.broadcast)
      return compute::AddAndLayerNorm(
          split.outer, split.extent, c.Read<float>(x), c.Read<float>(residual),
          c.Read<float>(scale), c.Read<float>(bias), epsilon, total,
          c.Write<float>(y), c.pool());
    compute::Binary(compute::BinaryKind::kAdd, *plan.terms.broadcast,
                    c.Read<float>(x), c.Read<float>(residual), total, c.pool());
    compute::LayerNorm(split.outer, split.extent, total, c.Read<float>(scale),
                       c.Read<float>(bias), epsilon, c.Write<float>(y),
                       c.pool());
  }
};

}  // namespace

void RegisterAddLayerNorm(OpRegistry& r) {
  r.Add(OpDef<AddLayerNorm>("@add_layer_norm",
                            "Sum is X + Residual, and Y is its layer_norm.")
            .SharedKernel(DType::kFloat32)
            .Internal());
}

}  // namespace paddle_ops

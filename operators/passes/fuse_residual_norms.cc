// A residual that no product has taken, such as a sum of embeddings or of
// quantised results, joins the layer_norm that reads it.

#include <utility>

#include "paddle_ops/framework/graph/pattern.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

void FuseResidualNorms(Rewriter& rewriter) {
  Value* x = nullptr;
  Value* residual = nullptr;
  Matched<traits::Arithmetic> add;
  Matched<traits::LayerNormalization> norm;
  const Pattern pattern =
      Pattern(&norm, {Pattern(&add, {&x, &residual})}).Where([&] {
        const Value* bias = (*norm.node)[norm.trait.bias];
        // Float32 parameters prove the dtype, and constants can be read
        // earlier.
        return add.trait.kind == compute::BinaryKind::kAdd &&
               add.trait.axis == -1 &&
               FloatConstant((*norm.node)[norm.trait.scale]) != nullptr &&
               (bias == nullptr || bias->constant() != nullptr) &&
               Rewriter::IsSingleAssignment(*norm.node->outputs[0]);
      });
  pattern.ForEachMatch(rewriter, [&] {
    const Value& sum = *add.node->outputs[0];
    OpDesc fused = norm.node->desc;
    fused.type = "@add_layer_norm";
    fused.inputs["X"] = {x->name()};
    fused.inputs["Residual"] = {residual->name()};
    rewriter.graph().Remove(*norm.node);
    // In a block that normalises first, the sum is also the next residual.
    if (sum.kept || !sum.readers.empty()) fused.outputs["Sum"] = {sum.name()};
    rewriter.Replace(*add.node, std::move(fused));
  });
}

}  // namespace paddle_ops

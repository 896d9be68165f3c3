#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>

#include "paddle_ops/operators/passes/passes.h"

namespace paddle_ops {
namespace {

bool IsCopy(const Node& node) {
  const OpDesc& desc = node.desc;
  if (!node.bound.tensor_attrs.empty()) return false;
  if (desc.type == "scale")
    return desc.Attr("scale", 1.0) == 1 && desc.Attr("bias", 0.0) == 0;
  if (desc.type == "dropout")
    return desc.Attr("is_test", false) &&
           desc.Attr<std::string>("dropout_implementation", "") ==
               "upscale_in_train";
  return desc.type == "assign";
}

void MergeTransposes(Rewriter& rewriter, Node& second) {
  const std::optional<Ints> outer = TransposeAxes(&second);
  if (!outer) return;
  const Node* first = Rewriter::Producer(*second.inputs[0], second);
  const std::optional<Ints> inner = TransposeAxes(first);
  if (!inner || inner->size() != outer->size() ||
      !Rewriter::IsUnchangedBetween(*first->inputs[0], *first, second))
    return;
  Ints axes;
  for (const int64_t axis : *outer) axes.push_back((*inner)[axis]);
  Value& source = *first->inputs[0];
  Node& merged = rewriter.Replace(
      second, TransposeOp(source.name(), second.outputs[0]->name(), axes));
  if (std::is_sorted(axes.begin(), axes.end())) rewriter.Bypass(merged, source);
}

// x + x * gate is x * (gate + 1). The gate is usually one value for each
// channel, so that saves a pass over x.
void FactorGatedSum(Rewriter& rewriter, Node& product) {
  const auto is_plain = [](const Node* node, std::string_view type) {
    return node != nullptr && node->type() == type &&
           node->bound.tensor_attrs.empty() &&
           node->desc.Attr("axis", -1) == -1;
  };
  if (!is_plain(&product, "elementwise_mul")) return;
  const Value* x = product.input("X");
  const Value* gate = product.input("Y");
  Node* sum = Rewriter::SoleReader(*product.outputs[0]);
  if (!is_plain(sum, "elementwise_add") ||
      (sum->input("X") != x && sum->input("Y") != x) ||
      x->desc.dtype != DType::kFloat32)
    return;
  Graph& graph = rewriter.graph();
  const std::string& raised =
      graph.NewValue(*product.region, gate->name()).name();
  graph.InsertBefore(
      product,
      {"scale", {{"X", {gate->name()}}}, {{"Out", {raised}}}, {{"bias", 1.0}}});
  rewriter.Fuse({&product, sum}, {"elementwise_mul",
                                  {{"X", {x->name()}}, {"Y", {raised}}},
                                  sum->desc.outputs});
}

}  // namespace

std::optional<Ints> TransposeAxes(const Node* node) {
  if (node == nullptr ||
      (node->type() != "transpose2" && node->type() != "transpose") ||
      !node->bound.tensor_attrs.empty())
    return std::nullopt;
  const auto axes = node->desc.Attr<Ints>("axis", {});
  Ints identity(axes.size());
  std::iota(identity.begin(), identity.end(), 0);
  return axes.size() <= Shape::kMaxRank &&
                 std::is_permutation(axes.begin(), axes.end(), identity.begin())
             ? std::optional(axes)
             : std::nullopt;
}

void Simplify(Rewriter& rewriter) {
  // Paddle 2 ends a loop with one of these for each variable that it only
  // reads.
  for (Node* node : rewriter.graph().Nodes()) {
    if (node->type() == "assign" && node->inputs == node->outputs)
      rewriter.graph().Remove(*node);
  }
  rewriter.ForEachPureNode([&](Node& node) {
    if (IsCopy(node)) {
      rewriter.Bypass(node, *node.inputs[0]);
    } else {
      MergeTransposes(rewriter, node);
      FactorGatedSum(rewriter, node);
    }
  });
}

}  // namespace paddle_ops

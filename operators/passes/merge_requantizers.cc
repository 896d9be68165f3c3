#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "paddle_ops/operators/nn/requantize_op.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

using compute::RequantizeStage;

// The node as stages on its input `first`.
std::optional<RequantizeChain> AsChain(const Node& node, size_t first) {
  if (first >= node.inputs.size()) return std::nullopt;
  const std::string& in = node.inputs[first]->name();
  if (const auto sum = node.As<traits::Arithmetic>()) {
    // Other operands than images may have a LoD, or be a small bias.
    if (sum->kind != compute::BinaryKind::kAdd || sum->axis != -1 ||
        !node.inputs[0]->is_nhwc_copy || !node.inputs[1]->is_nhwc_copy)
      return std::nullopt;
    return RequantizeChain{in,
                           node.inputs[1 - first]->name(),
                           {{.kind = RequantizeStage::Kind::kAdd}}};
  }
  if (first > 0) return std::nullopt;
  if (const auto op = node.As<traits::Requantization>())
    return RequantizeChain{in, op->addend ? node[op->addend]->name() : "",
                           op->stages};
  if (const auto activation = node.As<compute::Activation>())
    return RequantizeChain{in, "", {{.activation = *activation}}};
  return std::nullopt;
}

bool GivesLevels(const Node& node) {
  const auto op = node.As<traits::Requantization>();
  return op && op->gives_levels;
}

bool MergeWithProducer(Rewriter& rewriter, Node& node, size_t input) {
  const std::optional<RequantizeChain> own = AsChain(node, input);
  if (!own || Rewriter::SoleReader(*node.inputs[input]) != &node) return false;
  Node& producer = *node.inputs[input]->writers[0];
  if (!node.Has<traits::Requantization>() &&
      !producer.Has<traits::Requantization>())
    return false;
  if (GivesLevels(producer)) return false;
  std::optional<RequantizeChain> chain = AsChain(producer, 0);
  if (!chain || (!chain->addend.empty() && !own->addend.empty())) return false;
  chain->addend += own->addend;
  for (const RequantizeStage& stage : own->stages) chain->Append(stage);
  return rewriter.Fuse({&producer, &node},
                       chain->Writing(node.outputs[0]->name(),
                                      GivesLevels(node))) != nullptr;
}

// Requantises each part of a concatenation in place of the whole, so that the
// parts can be joined as levels.
void MoveBeforeJoining(Rewriter& rewriter, Node& node) {
  const auto op = node.As<traits::Requantization>();
  if (!op || op->addend || op->gives_levels || op->stages.back().OnlyScales() ||
      Rewriter::SoleReader(*node.inputs[0]) != &node ||
      !Rewriter::IsSingleAssignment(*node.outputs[0]))
    return;
  Node& join = *node.inputs[0]->writers[0];
  if (!join.Has<traits::Joining>() ||
      !std::ranges::all_of(join.inputs, [&](const Value* part) {
        return Rewriter::IsUnchangedBetween(*part, join, node);
      }))
    return;
  OpDesc joined = join.desc;
  joined.outputs["Out"] = {node.outputs[0]->name()};
  std::vector<Node*> added;
  for (size_t i = 0; i < join.inputs.size(); ++i) {
    const Value& part = *join.inputs[i];
    Value& rounded = rewriter.graph().NewValue(*node.region, part.name());
    rounded.is_nhwc_copy = part.is_nhwc_copy;
    added.push_back(&rewriter.graph().InsertBefore(
        node,
        RequantizeChain{part.name(), "", op->stages}.Writing(rounded.name())));
    joined.inputs["X"][i] = rounded.name();
  }
  rewriter.Replace(node, std::move(joined));
  rewriter.graph().Remove(join);
  for (Node* part : added) MergeWithProducer(rewriter, *part, 0);
}

}  // namespace

void MergeRequantizers(Rewriter& rewriter) {
  rewriter.ForEachPureNode([&](Node& node) {
    if (!MergeWithProducer(rewriter, node, 0))
      MergeWithProducer(rewriter, node, 1);
  });
  rewriter.ForEachPureNode(
      [&](Node& node) { MoveBeforeJoining(rewriter, node); });
}

}  // namespace paddle_ops

// A result that lies on an int8 grid is stored as levels, and a node scales
// those back. Every reader that can take the levels then bypasses that node.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/operators/nn/requantize_op.h"
#include "paddle_ops/operators/passes/int8_products.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

// A declaration counts only for an input, since files declare int8 for levels
// that are floats.
bool HoldsLevels(const Value& whole) {
  const Value* value = &whole;
  while (Rewriter::IsSingleAssignment(*value) &&
         value->writers[0]->Has<traits::Joining>())
    value = value->writers[0]->inputs[0];
  if (value->writers.empty()) return value->dtype() == DType::kInt8;
  const auto op = value->writers[0]->As<traits::Requantization>();
  return op && op->gives_levels;
}

// Whether the roundings that write these levels let one be negative.
bool HasNegatives(const Value& levels) {
  const auto may_be_negative = [](const Value* value) {
    const auto op = Rewriter::IsSingleAssignment(*value)
                        ? value->writers[0]->As<traits::Requantization>()
                        : std::nullopt;
    return !op || op->stages.back().rounding.low < 0;
  };
  if (Rewriter::IsSingleAssignment(levels) &&
      levels.writers[0]->Has<traits::Joining>())
    return std::ranges::any_of(levels.writers[0]->inputs, may_be_negative);
  return may_be_negative(&levels);
}

// Nothing unless the node only scales levels.
std::optional<float> StepOf(const Node& node) {
  const auto op = node.As<traits::Requantization>();
  if (!op || op->gives_levels || op->stages.size() > 1 ||
      !op->stages[0].OnlyScales() || !HoldsLevels(*node.inputs[0]))
    return std::nullopt;
  return op->stages[0].activation.post_scale;
}

bool PoolsLevels(const Node& node) {
  const auto pool = node.As<traits::Pooling>();
  return pool && pool->suits_levels;
}

// Replaces a node with `unscaled`, which writes a new value to its slot Out,
// and with the node that scales that, which it returns.
Node& ScaleAfter(Rewriter& rewriter, Node& node, OpDesc unscaled, DType dtype,
                 float step) {
  const Value& floats = *node.outputs[0];
  Value& levels = rewriter.graph().NewValue(*node.region, floats.name());
  levels.desc.dtype = dtype;
  levels.is_nhwc_copy = floats.is_nhwc_copy;
  unscaled.outputs["Out"] = {levels.name()};
  rewriter.graph().InsertBefore(node, std::move(unscaled));
  const RequantizeChain scales{
      .in = levels.name(), .stages = {{.activation = {.post_scale = step}}}};
  return rewriter.Replace(node, scales.Writing(floats.name()));
}

void PoolLevels(Rewriter& rewriter, Node& pool, const Value& levels,
                float step) {
  OpDesc desc = pool.desc;
  desc.type = "@int8_pool2d";
  desc.inputs["X"] = {levels.name()};
  ScaleAfter(rewriter, pool, std::move(desc), DType::kFloat32, step);
}

// It waits until every part is levels of this step.
void JoinLevels(Rewriter& rewriter, Node& join, float step) {
  OpDesc desc = join.desc;
  for (size_t i = 0; i < join.inputs.size(); ++i) {
    const Node* scaling = Rewriter::Producer(*join.inputs[i], join);
    if (scaling == nullptr || StepOf(*scaling) != step ||
        !Rewriter::IsUnchangedBetween(*scaling->inputs[0], *scaling, join))
      return;
    desc.inputs["X"][i] = scaling->inputs[0]->name();
  }
  ScaleAfter(rewriter, join, std::move(desc), DType::kInt8, step);
}

void RequantizeLevels(Rewriter& rewriter, Node& node, traits::Requantization op,
                      const Value& floats, const Value& levels, float step) {
  RequantizeChain chain{node.inputs[0]->name(),
                        op.addend ? node[op.addend]->name() : ""};
  if (node.inputs[0] == &floats) {
    chain.in = levels.name();
    chain.Append({.activation = {.post_scale = step}});
  }
  for (compute::RequantizeStage& stage : op.stages) {
    if (stage.kind == compute::RequantizeStage::Kind::kAdd &&
        node[op.addend] == &floats) {
      chain.addend = levels.name();
      stage.rounding.step *= step;
    }
    chain.Append(stage);
  }
  rewriter.Replace(node,
                   chain.Writing(node.outputs[0]->name(), op.gives_levels));
}

// Lets the readers of a node that only scales levels read the levels.
void BypassScaling(Rewriter& rewriter, const Node& node, float step) {
  const Value& levels = *node.inputs[0];
  const Value& floats = *node.outputs[0];
  for (Node* reader : std::vector(floats.readers)) {
    if (reader->removed || Rewriter::Producer(floats, *reader) != &node ||
        !Rewriter::IsUnchangedBetween(levels, node, *reader))
      continue;
    if (const auto op = reader->As<traits::Requantization>()) {
      RequantizeLevels(rewriter, *reader, *op, floats, levels, step);
    } else if (CanMultiplyLevels(*reader, floats)) {
      MultiplyLevels(rewriter, *reader, levels, step, HasNegatives(levels));
    } else if (PoolsLevels(*reader) && step > 0) {
      PoolLevels(rewriter, *reader, levels, step);
    } else if (reader->Has<traits::Joining>()) {
      JoinLevels(rewriter, *reader, step);
    }
  }
}

// Rewrites the stages to end in a rounding to int8 levels, or returns false.
bool EndInLevels(std::vector<compute::RequantizeStage>& stages) {
  using Kind = compute::RequantizeStage::Kind;
  const compute::RequantizeStage last = stages.back();
  const bool rectifies =
      stages.size() > 1 && last.kind == Kind::kActivate &&
      last.activation.kind == compute::ActivationKind::kRelu &&
      !last.activation.HasAffine();
  if (rectifies) stages.pop_back();
  compute::Rounding& rounding = stages.back().rounding;
  if (rectifies) rounding.low = 0;
  return stages.back().kind == Kind::kRound && rounding.step > 0 &&
         rounding.low >= -128 && rounding.high <= 127;
}

bool GainsByLevels(const Value& value, bool looks_past_joining = true) {
  const auto multiplies = [&](const Node* reader) {
    return CanMultiplyLevels(*reader, value);
  };
  const auto reads_levels = [&](const Node* reader) {
    return reader->Has<traits::Requantization>() || PoolsLevels(*reader) ||
           (looks_past_joining && reader->Has<traits::Joining>() &&
            GainsByLevels(*reader->outputs[0], false));
  };
  return std::ranges::any_of(value.readers, multiplies) ||
         (!value.kept && std::ranges::all_of(value.readers, reads_levels));
}

}  // namespace

void UseInt8(Rewriter& rewriter) {
  // Levels cannot hold a NaN, and only int8 products are worth that loss.
  const std::vector<Node*> nodes = rewriter.graph().Nodes();
  if (std::ranges::none_of(nodes, &Node::Has<traits::Requantization>) ||
      std::ranges::none_of(nodes, [](const Node* node) {
        return !node->inputs.empty() &&
               CanMultiplyLevels(*node, *node->inputs[0]);
      }))
    return;
  const ValueSet non_negatives = FindNonNegatives(rewriter);
  rewriter.ForEachPureNode([&](Node& node) {
    std::optional<traits::Requantization> op =
        node.As<traits::Requantization>();
    if (!op || op->gives_levels) return;
    const Value& floats = *node.outputs[0];
    if (const std::optional<float> step = StepOf(node))
      return BypassScaling(rewriter, node, *step);
    if (!EndInLevels(op->stages) || !Rewriter::IsSingleAssignment(floats) ||
        !GainsByLevels(floats))
      return;
    if (non_negatives.contains(&floats)) op->stages.back().rounding.low = 0;
    const float step = op->stages.back().rounding.step;
    const RequantizeChain rounds{node.inputs[0]->name(),
                                 op->addend ? node[op->addend]->name() : "",
                                 op->stages};
    BypassScaling(
        rewriter,
        ScaleAfter(rewriter, node,
                   rounds.Writing(floats.name(), /*gives_levels=*/true),
                   DType::kInt8, step),
        step);
  });
  // The scaling of a pool's result joins the requantiser that follows it.
  MergeRequantizers(rewriter);
}

}  // namespace paddle_ops

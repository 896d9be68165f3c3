// A result that lies on an int8 grid is stored as levels, and the products that
// read it multiply levels. Weights have lost their quantisers by now, whatever
// form those had, so their levels are found from their values.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/compute/gemm/levels.h"
#include "paddle_ops/operators/compute/transpose2d.h"
#include "paddle_ops/operators/nn/requantize_op.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

// With a shorter sum, the conversions cost more than the narrow products save.
constexpr int64_t kLeastInt8Depth = 16;

bool IsFasterInFloat(const ConvGeometry& geometry, const Tensor* filter) {
  return filter != nullptr &&
         !compute::BestInt8Kernels(/*has_negatives=*/true).outruns_winograd &&
         compute::FastestWinogradTile(geometry.FromFilter(filter->shape())) ==
             4;
}

// A product whose shape suits the int8 kernels.
struct Int8Candidate {
  const char* type;
  Input weight;
  // The weight is [depth, columns], and not the reverse.
  bool needs_transpose = false;
};

std::optional<Int8Candidate> AsInt8Candidate(const Node& node,
                                             const Value& in) {
  std::optional<Int8Candidate> candidate;
  if (const auto conv = node.As<traits::FusedConvolution>()) {
    const ConvGeometry& geometry = conv->geometry;
    if (geometry.groups == 1 && !geometry.transposed &&
        geometry.layout.channels_last() &&
        !IsFasterInFloat(geometry, node[conv->filter]->constant()))
      candidate = {"@int8_conv2d", conv->filter};
  } else if (const auto product = node.As<traits::FusedProduct>()) {
    candidate = {"@int8_linear", product->weight, !product->transposes_weight};
  }
  const Tensor* weight =
      candidate ? FloatConstant(node[candidate->weight]) : nullptr;
  if (weight == nullptr || weight->numel() == 0 || node.inputs[0] != &in)
    return std::nullopt;
  const int64_t depth =
      weight->numel() / weight->dim(candidate->needs_transpose ? 1 : 0);
  return When(depth >= kLeastInt8Depth && depth <= compute::kMostInt8Depth,
              *candidate);
}

// Finds the levels of each output channel, which then lie side by side.
bool FindWeightLevels(const Tensor& weight, bool needs_transpose,
                      Tensor& levels, Tensor& steps) {
  constexpr int64_t kStrip = 16;
  const int64_t columns = weight.dim(needs_transpose ? 1 : 0);
  const int64_t depth = weight.numel() / columns;
  levels.Allocate(
      {DType::kInt8, needs_transpose ? Shape{columns, depth} : weight.shape()});
  steps.Allocate({DType::kFloat32, {columns}});
  AlignedArray<float> strip(needs_transpose ? kStrip * depth : 0);
  for (int64_t i = 0; i < columns; ++i) {
    if (needs_transpose && i % kStrip == 0)
      compute::Transpose2D(weight.data<float>() + i, columns, depth,
                           std::min(kStrip, columns - i), strip.data(), depth);
    const float* column = needs_transpose ? strip.data() + i % kStrip * depth
                                          : weight.data<float>() + i * depth;
    if (!compute::FindLevels(column, depth,
                             levels.mutable_data<int8_t>() + i * depth,
                             steps.mutable_data<float>()[i]))
      return false;
  }
  return true;
}

// Whether the rounding that writes these levels lets one be negative.
bool HasNegatives(const Value& levels) {
  const auto op = Rewriter::IsSingleAssignment(levels)
                      ? levels.writers[0]->As<traits::Requantization>()
                      : std::nullopt;
  return !op || op->stages.back().rounding.low < 0;
}

void MultiplyLevels(Rewriter& rewriter, Node& product,
                    const Int8Candidate& candidate, const Value& in,
                    float step) {
  const Value& weight = *product[candidate.weight];
  Tensor levels;
  Tensor scales;
  if (!FindWeightLevels(*weight.constant(), candidate.needs_transpose, levels,
                        scales)) {
    rewriter.Miss(product, "its weights are not quantised to 8 bits");
    return;
  }
  compute::Activate({.post_scale = step}, scales.data<float>(),
                    scales.mutable_data<float>(), scales.numel());
  OpDesc desc = product.desc;
  desc.type = candidate.type;
  const auto connect = [&](int input, std::string name) {
    desc.inputs[std::string(product.bound.inputs[input].slot)] = {
        std::move(name)};
  };
  connect(0, in.name());
  connect(candidate.weight.index,
          rewriter.AddConstant(product, weight.name(), std::move(levels)));
  desc.inputs["Scales"] = {
      rewriter.AddConstant(product, "scales", std::move(scales))};
  desc.attrs["has_negatives"] = HasNegatives(in);
  if (candidate.needs_transpose) desc.attrs["transpose_weight"] = true;
  rewriter.Fuse({&product}, std::move(desc));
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
    } else if (const auto candidate = AsInt8Candidate(*reader, floats)) {
      MultiplyLevels(rewriter, *reader, *candidate, levels, step);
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

// A declaration counts only for an input, since files declare int8 for levels
// that are floats.
bool HoldsLevels(const Value& value) {
  if (value.writers.empty()) return value.dtype() == DType::kInt8;
  const auto op = value.writers[0]->As<traits::Requantization>();
  return op && op->gives_levels;
}

bool GainsByLevels(const Value& value) {
  const auto multiplies = [&](const Node* reader) {
    return AsInt8Candidate(*reader, value).has_value();
  };
  return std::ranges::any_of(value.readers, multiplies) ||
         (!value.kept &&
          std::ranges::all_of(value.readers,
                              &Node::Has<traits::Requantization>));
}

}  // namespace

void UseInt8(Rewriter& rewriter) {
  // Levels cannot hold a NaN, and only int8 products are worth that loss.
  const std::vector<Node*> nodes = rewriter.graph().Nodes();
  if (std::ranges::none_of(nodes, &Node::Has<traits::Requantization>) ||
      std::ranges::none_of(nodes, [](const Node* node) {
        return !node->inputs.empty() &&
               AsInt8Candidate(*node, *node->inputs[0]);
      }))
    return;
  const ValueSet non_negatives = FindNonNegatives(rewriter);
  rewriter.ForEachPureNode([&](Node& node) {
    std::optional<traits::Requantization> op =
        node.As<traits::Requantization>();
    if (!op || op->gives_levels) return;
    const Value& floats = *node.outputs[0];
    if (op->stages.size() == 1 && op->stages[0].OnlyScales() &&
        HoldsLevels(*node.inputs[0]))
      return BypassScaling(rewriter, node, op->stages[0].activation.post_scale);
    if (!EndInLevels(op->stages) || !Rewriter::IsSingleAssignment(floats) ||
        !GainsByLevels(floats))
      return;
    if (non_negatives.contains(&floats)) op->stages.back().rounding.low = 0;
    Value& levels = rewriter.graph().NewValue(*node.region, floats.name());
    levels.desc.dtype = DType::kInt8;
    levels.is_nhwc_copy = floats.is_nhwc_copy;
    const float step = op->stages.back().rounding.step;
    const RequantizeChain rounds{node.inputs[0]->name(),
                                 op->addend ? node[op->addend]->name() : "",
                                 op->stages};
    const RequantizeChain scales{
        .in = levels.name(), .stages = {{.activation = {.post_scale = step}}}};
    rewriter.graph().InsertBefore(
        node, rounds.Writing(levels.name(), /*gives_levels=*/true));
    BypassScaling(rewriter,
                  rewriter.Replace(node, scales.Writing(floats.name())), step);
  });
}

}  // namespace paddle_ops

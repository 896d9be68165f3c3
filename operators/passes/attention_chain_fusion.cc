// A softmax between two products is attention. Models put scalings, masks and
// transposes around those three in many ways, so this walks outwards from them
// and takes what it finds.

#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/graph/pattern.h"
#include "paddle_ops/operators/compute/attention/attention.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

// The node that computes `value`, if only one node reads it.
Node* PrivateProducer(const Value& value) {
  return Rewriter::SoleReader(value) != nullptr ? value.writers[0] : nullptr;
}

bool KeepsLastAxis(const Ints& axes, int64_t leeway = 0) {
  const int64_t last = std::ssize(axes) - 1;
  return last >= 1 && (axes[last] == last || axes[last - leeway] == last);
}

// Exporters compute the count of pictures that Swin's scores are grouped by.
// The other dims leave only one count that a reshape takes, so it is inferred.
Node& InferFirstDim(Rewriter& rewriter, Node& reshape) {
  if (reshape.bound.tensor_attrs.size() != 1) return reshape;
  std::vector<Value*> extents;
  for (const int input : reshape.bound.tensor_attrs[0].inputs)
    extents.push_back(reshape.inputs[input]);
  if (extents.size() == 1) {
    const Node* stack = Rewriter::Producer(*extents[0], reshape);
    if (stack != nullptr && stack->type() == "stack") extents = stack->inputs;
  }
  if (extents.size() < 3) return reshape;
  Ints dims = {-1};
  for (size_t i = 1; i < extents.size(); ++i) {
    const Tensor* extent = extents[i]->constant();
    if (extent == nullptr || extent->numel() != 1) return reshape;
    if (dims.emplace_back(extent->ToVector<int64_t>()[0]) <= 0) return reshape;
  }
  OpDesc desc = reshape.desc;
  desc.attrs["shape"] = dims;
  return rewriter.Replace(reshape, std::move(desc));
}

// Does that for both reshapes, if `scores` is a sum between two.
void InferGroupCounts(Rewriter& rewriter, const Value& scores) {
  const auto reshape_before = [](const Value* value) {
    Node* node = PrivateProducer(*value);
    return node != nullptr && node->type() == "reshape2" ? node : nullptr;
  };
  Node* after = reshape_before(&scores);
  const Node* sum =
      after != nullptr ? PrivateProducer(*after->inputs[0]) : nullptr;
  if (sum == nullptr || !sum->Has<traits::Arithmetic>()) return;
  for (const Value* operand : sum->inputs) {
    Node* before = reshape_before(operand);
    if (before == nullptr) continue;
    InferFirstDim(rewriter, *before);
    InferFirstDim(rewriter, *after);
    return;
  }
}

// What is found so far. It is a value, so that a wrong turn can be dropped.
struct AttentionParts {
  // If `value` is another one times a constant, this takes that step back.
  bool TakeScaling(Value*& value) {
    Node* node = PrivateProducer(*value);
    if (node == nullptr) return false;
    std::optional<double> factor;
    size_t scaled = 0;
    if (const auto activation = node->As<compute::Activation>()) {
      factor = When<double>(activation->OnlyScales(), activation->post_scale);
    } else if (const auto op = node->As<traits::Arithmetic>()) {
      const bool divides = op->kind == compute::BinaryKind::kDivide;
      if (!divides && op->kind != compute::BinaryKind::kMultiply) return false;
      scaled = !divides && node->inputs[0]->constant() != nullptr ? 1 : 0;
      // A higher rank could raise that of the result.
      const Tensor* constant = FloatConstant(node->inputs[1 - scaled]);
      if (constant == nullptr || constant->numel() != 1 || constant->rank() > 2)
        return false;
      factor =
          divides ? 1.0 / *constant->data<float>() : *constant->data<float>();
    }
    // The scaling moves to after the product, which an extreme one may have
    // kept finite.
    if (!factor || !(std::abs(std::log2(std::abs(scale * *factor))) <= 16))
      return false;
    scale *= *factor;
    nodes.push_back(node);
    value = node->inputs[scaled];
    return true;
  }

  void TakeOperand(const char* slot, const char* axes_name, Value* value,
                   bool may_scale, int64_t leeway = 0) {
    while (may_scale && TakeScaling(value)) {
    }
    Node* node = PrivateProducer(*value);
    const auto transpose =
        node != nullptr ? node->As<traits::Permutation>() : std::nullopt;
    if (transpose && KeepsLastAxis(transpose->axes, leeway)) {
      nodes.push_back(node);
      fused.attrs[axes_name] = transpose->axes;
      value = node->inputs[0];
      while (may_scale && TakeScaling(value)) {
      }
    }
    fused.inputs[slot] = {value->name()};
  }

  // Takes a sum of scores and a mask. With `restored`, a reshape groups the
  // scores before the sum, and another gives them these dims after it.
  bool TakeMask(Node* node, int masks_left,
                const std::optional<Ints>& restored = std::nullopt) {
    const auto sum =
        node != nullptr ? node->As<traits::Arithmetic>() : std::nullopt;
    if (!sum || sum->kind != compute::BinaryKind::kAdd || sum->axis != -1 ||
        masks_left == 0)
      return false;
    for (size_t side = 0; side < 2; ++side) {
      AttentionParts longer = *this;
      Value* scores = node->inputs[side];
      if (restored) {
        Node* groups = PrivateProducer(*scores);
        const std::optional<Ints> dims = ReshapedDims(groups);
        if (!dims || fused.attrs.contains("grouped_shape")) continue;
        longer.nodes.push_back(groups);
        longer.fused.attrs["grouped_shape"] = *dims;
        longer.fused.attrs["restored_shape"] = *restored;
        scores = groups->inputs[0];
      }
      if (!longer.TakeScores(scores, masks_left - 1)) continue;
      *this = std::move(longer);
      nodes.push_back(node);
      Strings& masks = fused.inputs["Masks"];
      if (restored) fused.attrs["grouped_mask"] = std::ssize(masks);
      masks.push_back(node->inputs[1 - side]->name());
      return true;
    }
    return false;
  }

  // Walks back from the scores, through masks and then scalings, to their
  // product.
  bool TakeScores(Value* scores, int masks_left) {
    Node* node = PrivateProducer(*scores);
    if (const std::optional<Ints> restored = ReshapedDims(node)) {
      nodes.push_back(node);
      return TakeMask(PrivateProducer(*node->inputs[0]), masks_left, restored);
    }
    if (TakeMask(node, masks_left)) return true;
    while (TakeScaling(scores)) {
    }
    node = PrivateProducer(*scores);
    const auto product =
        node != nullptr ? node->As<traits::BatchedProduct>() : std::nullopt;
    // Constant keys are better packed once, as the weight of a linear layer.
    if (!product || product->transposes_left ||
        node->inputs[1]->constant() != nullptr)
      return false;
    nodes.push_back(node);
    scale *= product->alpha;
    fused.attrs["transpose_k"] = product->transposes_right;
    TakeOperand("Q", "q_axes", node->inputs[0], /*may_scale=*/true);
    TakeOperand("K", "k_axes", node->inputs[1], /*may_scale=*/true,
                /*leeway=*/1);
    return true;
  }

  void TakeResult(Value* result) {
    Node* reader = Rewriter::SoleReader(*result);
    const auto transpose =
        reader != nullptr ? reader->As<traits::Permutation>() : std::nullopt;
    if (transpose && KeepsLastAxis(transpose->axes)) {
      nodes.push_back(reader);
      fused.attrs["out_axes"] = transpose->axes;
      result = reader->outputs[0];
    }
    fused.outputs["Out"] = {result->name()};
  }

  std::vector<Node*> nodes;
  OpDesc fused{"@attention"};
  double scale = 1;
};

void FuseAttention(Rewriter& rewriter) {
  if (rewriter.for_device() || rewriter.has_gradients()) return;
  Value* scores = nullptr;
  Value* values = nullptr;
  Matched<traits::SoftmaxAlong> softmax;
  Matched<traits::BatchedProduct> mix;
  const Pattern pattern =
      Pattern(&mix, {Pattern(&softmax, {&scores}), &values}).Where([&] {
        return !mix.trait.transposes_left && !mix.trait.transposes_right &&
               mix.trait.alpha == 1;
      });
  pattern.ForEachMatch(rewriter, [&] {
    InferGroupCounts(rewriter, *scores);
    AttentionParts parts{.nodes = {softmax.node, mix.node}};
    if (!parts.TakeScores(scores, compute::kMostMasks)) {
      rewriter.Miss(*softmax.node,
                    "its input is not a product that is scaled and then masked "
                    "at most twice");
      return;
    }
    parts.TakeOperand("V", "v_axes", values, /*may_scale=*/false);
    parts.TakeResult(mix.node->outputs[0]);
    parts.fused.attrs["scale"] = parts.scale;
    parts.fused.attrs["softmax_axis"] = softmax.trait.axis;
    rewriter.Fuse(parts.nodes, std::move(parts.fused));
  });
}

}  // namespace

void RegisterAttentionChain(OpRegistry& r) {
  r.Add(Fusion{"attention", FuseAttention});
}

}  // namespace paddle_ops

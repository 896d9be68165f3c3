// Paddle 2.4 and older add a linear layer's bias at a counted axis, such as 2.
// That is the last axis only if the rank is 3, and a product takes in only what
// is added along the last. This finds the rank, so that the bias, and with it
// the activation or the residual, can be fused.

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

// A rank, and the reads at which a declaration must be true for it to be right.
struct FoundRank {
  int rank = 0;
  std::set<std::pair<Node*, Value*>> trusts;
};

bool MultipliesLastAxis(const Node& node) {
  const auto linear = node.As<traits::Linear>();
  const Tensor* weight = linear ? node[linear->weight]->constant() : nullptr;
  return weight != nullptr && weight->rank() == 2 && linear->row_dims == -1;
}

bool KeepsRank(const Node& node) {
  const auto rounding = node.As<traits::Requantization>();
  return node.Has<compute::Activation>() || node.Has<traits::Copy>() ||
         node.Has<traits::LayerNormalization>() ||
         (rounding && !rounding->addend) || MultipliesLastAxis(node);
}

// It must see the nodes in order.
class RankFinder {
 public:
  void Note(Node& node) {
    if (node.outputs.size() != 1 ||
        !Rewriter::IsSingleAssignment(*node.outputs[0]))
      return;
    if (std::optional<FoundRank> found = OfResult(node))
      ranks_[node.outputs[0]] = std::move(*found);
  }

  std::optional<FoundRank> OfInput(Node& node, size_t index) const {
    Value* value = node.inputs[index];
    if (const Tensor* constant = value->constant())
      return FoundRank{constant->rank()};
    if (const auto found = ranks_.find(value); found != ranks_.end())
      return found->second;
    // A program for a batch of vectors may also be right for one vector.
    const int declared = value->rank().value_or(0);
    return When(declared >= 3 && !value->is_shared(),
                FoundRank{declared, {{&node, value}}});
  }

 private:
  std::optional<FoundRank> OfResult(Node& node) const {
    if (const auto transpose = node.As<traits::Permutation>())
      return FoundRank{static_cast<int>(transpose->axes.size())};
    if (const std::optional<Ints> dims = ReshapedDims(&node))
      return When(!dims->empty(), FoundRank{static_cast<int>(dims->size())});
    const bool broadcasts = node.Has<traits::Arithmetic>();
    if (!broadcasts && !KeepsRank(node)) return std::nullopt;
    std::optional<FoundRank> found = OfInput(node, 0);
    if (found && broadcasts) {
      std::optional<FoundRank> other = OfInput(node, 1);
      if (!other) return std::nullopt;
      found->rank = std::max(found->rank, other->rank);
      found->trusts.merge(other->trusts);
    }
    // Releases differ on the ranks that scalars and vectors give.
    return found && found->rank >= 2 ? found : std::nullopt;
  }

  std::unordered_map<const Value*, FoundRank> ranks_;
};

void AlignTrailingBiases(Rewriter& rewriter) {
  if (rewriter.has_gradients()) return;
  RankFinder ranks;
  std::set<std::pair<Node*, Value*>> checked;
  rewriter.ForEachPureNode([&](Node& node) {
    ranks.Note(node);
    const auto sum = node.As<traits::Arithmetic>();
    if (!sum || sum->axis < 0) return;
    const Node* product = Rewriter::Producer(*node.inputs[0], node);
    const Tensor* bias = node.inputs[1]->constant();
    if (product == nullptr || !MultipliesLastAxis(*product) || bias == nullptr)
      return;
    const std::optional<FoundRank> found = ranks.OfInput(node, 0);
    if (!found || sum->axis != found->rank - bias->rank()) {
      rewriter.Miss(node, "its axis is not known to be the product's last");
      return;
    }
    for (const auto& [reader, value] : found->trusts) {
      if (!checked.emplace(reader, value).second) continue;
      rewriter.graph().InsertBefore(*reader, {"@require_rank",
                                              {{"X", {value->name()}}},
                                              {},
                                              {{"rank", *value->rank()}}});
    }
    OpDesc desc = node.desc;
    desc.attrs["axis"] = -1;
    rewriter.Replace(node, std::move(desc));
  });
}

}  // namespace

void RegisterTrailingBias(OpRegistry& r) {
  r.Add(Fusion{"trailing_bias", AlignTrailingBiases});
}

}  // namespace paddle_ops

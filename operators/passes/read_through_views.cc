// Models cut Q, K and V from one projection, by reshapes, transposes and slices
// that each copy it. Attention takes strides, so it can read them in place.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/tensor/view_steps.h"

namespace paddle_ops {
namespace {

std::optional<traits::Views> AsViews(const Node& node) {
  const auto transpose = node.As<traits::Permutation>();
  if (!transpose) return node.As<traits::Views>();
  return traits::Views{{{{ViewStep::Kind::kTranspose, transpose->axes}}}};
}

// Walks back from the three operands, which may meet.
class ViewWalk {
 public:
  explicit ViewWalk(Node& attention) : nodes_{&attention} {
    for (Operand& operand : operands_) {
      operand.value = attention.input(operand.slot);
      for (const std::string& text :
           attention.desc.Attr(operand.attribute, Strings()))
        operand.steps.push_back(ViewStep::Parse(text));
    }
  }

  void Fuse(Rewriter& rewriter) {
    while (std::ranges::any_of(
        operands_, [&](const Operand& own) { return StepBack(*own.value); })) {
    }
    if (nodes_.size() == 1) return;
    OpDesc fused = nodes_[0]->desc;
    for (const Operand& operand : operands_) {
      Strings texts;
      for (const ViewStep& step : operand.steps) texts.push_back(step.Text());
      fused.inputs[operand.slot] = {operand.value->name()};
      fused.attrs[operand.attribute] = texts;
    }
    rewriter.Fuse(nodes_, std::move(fused));
  }

 private:
  struct Operand {
    // Attention needs dense rows, and a reshape after a transpose is usually a
    // copy. It would then fall back on every run.
    bool MayFollow(const ViewStep& step) const {
      if (step.kind != ViewStep::Kind::kTranspose) return true;
      const Ints& axes = step.arguments;
      return !axes.empty() && axes.back() == std::ssize(axes) - 1 &&
             std::ranges::count(steps, ViewStep::Kind::kReshape,
                                &ViewStep::kind) == 0;
    }

    const char* slot;
    const char* attribute;
    Value* value = nullptr;
    std::vector<ViewStep> steps;
  };

  // Whether the operands that are now at `value` are all that need it.
  bool IsOnlyOnTheWay(const Value& value) const {
    const Node& attention = *nodes_[0];
    const auto is_taken = [&](const Node* reader) {
      return std::ranges::count(nodes_, reader) > 0;
    };
    // Its masks come after the three operands.
    return !value.kept && std::ranges::all_of(value.readers, is_taken) &&
           std::count(attention.inputs.begin() + std::ssize(operands_),
                      attention.inputs.end(), &value) == 0;
  }

  // Takes the producer of `value`, for all the operands that it gives.
  bool StepBack(const Value& value) {
    Node* node = Rewriter::Producer(value, *nodes_[0]);
    const auto views = node != nullptr ? AsViews(*node) : std::nullopt;
    if (!views || views->by_output.size() != node->outputs.size() ||
        !std::ranges::all_of(node->outputs, [&](const Value* output) {
          return IsOnlyOnTheWay(*output);
        }))
      return false;
    std::array<Operand, 3> earlier = operands_;
    for (Operand& operand : earlier) {
      const auto output = std::ranges::find(node->outputs, operand.value);
      if (output == node->outputs.end()) continue;
      const auto& steps = views->by_output[output - node->outputs.begin()];
      if (!operand.MayFollow(steps[0])) return false;
      operand.steps.insert(operand.steps.begin(), steps.begin(), steps.end());
      operand.value = node->inputs[0];
    }
    operands_ = std::move(earlier);
    nodes_.push_back(node);
    return true;
  }

  std::vector<Node*> nodes_;  // The attention is first.
  std::array<Operand, 3> operands_ = {
      {{"Q", "q_views"}, {"K", "k_views"}, {"V", "v_views"}}};
};

}  // namespace

std::optional<Ints> ReshapedDims(const Node* node) {
  const auto views = node != nullptr ? node->As<traits::Views>() : std::nullopt;
  if (!views || views->by_output.size() != 1) return std::nullopt;
  const ViewStep& step = views->by_output[0][0];
  return When(step.kind == ViewStep::Kind::kReshape, step.arguments);
}

void ReadThroughViews(Rewriter& rewriter) {
  for (Node* node : rewriter.graph().Nodes()) {
    if (node->type() == "@attention") ViewWalk(*node).Fuse(rewriter);
  }
}

}  // namespace paddle_ops

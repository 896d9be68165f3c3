#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "paddle_ops/operators/passes/conversions.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

bool HoldsHalves(const Value* value) {
  return value->dtype() == DType::kFloat16 ||
         value->dtype() == DType::kBFloat16;
}

bool HasCpuKernel(const Node& node, DType dtype) {
  return node.bound.info->HasKernel(BackEndKind::kCpu, dtype);
}

// Whether an attribute may choose the dtype of its result.
bool ChoosesDType(const Node& node) {
  return std::ranges::any_of(node.schema().attrs(),
                             &Schema::AttrField::is_dtype);
}

Value& NewFloats(Graph& graph, const Node& user, const Value& narrow) {
  return NewValueAs(graph, user, narrow, DType::kFloat32);
}

class HalfWidener {
 public:
  explicit HalfWidener(Rewriter& rewriter) : rewriter_(rewriter) {}

  void Visit(Node& node) {
    if (std::ranges::any_of(node.inputs, HoldsHalves)) {
      if (ShouldWiden(node)) Widen(node);
      return;
    }
    // With no half to follow, such a declaration is stale.
    for (Value* value : node.outputs) {
      if (HoldsHalves(value) && Rewriter::IsSingleAssignment(*value) &&
          !ChoosesDType(node))
        value->desc.dtype = DType::kUndefined;
    }
  }

 private:
  // The result that input `index` was rounded from, if the node may read that
  // instead. A comparison still sees the rounded values.
  const Value* Unrounded(const Node& reader, size_t index) const {
    if (!reader.bound.inputs[index].meta_only &&
        std::ranges::none_of(reader.outputs, HoldsHalves))
      return nullptr;
    const Value& value = *reader.inputs[index];
    const Node* producer = Rewriter::Producer(value, reader);
    return roundings_.contains(producer) ? producer->inputs[0] : nullptr;
  }

  bool ShouldWiden(const Node& node) const {
    // Only the declaration says which results to round.
    if (!HasCpuKernel(node, DType::kFloat32) ||
        std::ranges::count(node.outputs, DType::kUndefined, &Value::dtype) > 0)
      return false;
    bool follows = false;
    bool reads_elements = false;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Value* value = node.inputs[i];
      if (!HoldsHalves(value)) continue;
      if (!HasCpuKernel(node, value->dtype())) return true;
      follows |= Unrounded(node, i) != nullptr;
      reads_elements |= !node.bound.inputs[i].meta_only;
    }
    const auto is_integer = [](const Value* value) {
      return IsInteger(value->dtype());
    };
    return follows &&
           (reads_elements ? std::ranges::all_of(node.outputs, HoldsHalves) &&
                                 !ChoosesDType(node)
                           : std::ranges::all_of(node.outputs, is_integer));
  }

  void Widen(Node& node) {
    Graph& graph = rewriter_.graph();
    const bool gives_floats = !ChoosesDType(node);
    OpDesc desc = node.desc;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Value* value = node.inputs[i];
      if (!HoldsHalves(value)) continue;
      const Value* wide = Unrounded(node, i);
      if (wide == nullptr) {
        wide = &NewFloats(graph, node, *value);
        graph.InsertBefore(node, ConvertOp(*value, *wide));
      }
      Rename(desc.inputs, *value, *wide);
    }
    std::vector<OpDesc> roundings;
    for (const Value* value : node.outputs) {
      if (!HoldsHalves(value)) continue;
      const Value& wide = NewFloats(graph, node, *value);
      Rename(desc.outputs, *value, wide);
      roundings.push_back(ConvertOp(wide, *value));
    }
    rewriter_.Replace(node, std::move(desc));
    for (OpDesc& rounding : roundings) {
      const Node& added = graph.InsertBefore(node, std::move(rounding));
      if (gives_floats) roundings_.insert(&added);
    }
  }

  Rewriter& rewriter_;
  std::unordered_set<const Node*> roundings_;
};

}  // namespace

bool HasHalves(const Rewriter& rewriter) {
  return std::ranges::any_of(rewriter.graph().values(), [](const Value& value) {
    return HoldsHalves(&value);
  });
}

void WidenHalves(Rewriter& rewriter) {
  HalfWidener widener(rewriter);
  rewriter.ForEachPureNode([&](Node& node) { widener.Visit(node); });
}

void WidenStoredLevels(Rewriter& rewriter) {
  rewriter.ForEachPureNode([&](Node& node) {
    const auto conv = node.As<traits::Convolution>();
    const auto linear = node.As<traits::Linear>();
    const Value* weight = conv     ? node[conv->filter]
                          : linear ? node[linear->weight]
                                   : nullptr;
    if (weight == nullptr || weight->dtype() != DType::kInt8) return;
    // Without a dequantiser, the scale would be somewhere that we do not read.
    const std::vector<Node*>& readers = node.outputs[0]->readers;
    if (readers.empty() ||
        !std::ranges::all_of(readers, &Node::Has<traits::Dequantization>))
      return;
    const Value& wide = NewFloats(rewriter.graph(), node, *weight);
    rewriter.graph().InsertBefore(node, ConvertOp(*weight, wide));
    rewriter.ReplaceInput(node, *weight, wide);
  });
}

}  // namespace paddle_ops

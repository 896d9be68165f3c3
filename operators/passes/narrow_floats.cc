// Lets a device compute convolutions and products on 16-bit floats, and keeps
// the tensors between them in that type. As in the layout pass, an operator
// reads the narrow copies of its inputs, and a conversion after it restores
// each result; those that nothing reads are then dead code. The last product
// and what follows it, such as a softmax or the decoding of boxes, stay in
// float32.

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "paddle_ops/operators/passes/conversions.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

// Null unless the node multiplies by float32 weights.
const Tensor* WeightsOf(const Node& node) {
  if (const auto conv = node.As<traits::FusedConvolution>())
    return FloatConstant(node[conv->filter]);
  if (const auto conv = node.As<traits::Convolution>())
    return FloatConstant(node[conv->filter]);
  if (const auto product = node.As<traits::FusedProduct>())
    return FloatConstant(node[product->weight]);
  return nullptr;
}

bool IsProduct(const Node& node) {
  return WeightsOf(node) != nullptr || node.Has<traits::BatchedProduct>();
}

// Nothing unless the node ends in an activation, which a product may hold.
std::optional<compute::Activation> ActivationOf(const Node& node) {
  if (const auto conv = node.As<traits::FusedConvolution>())
    return conv->activation;
  if (const auto product = node.As<traits::FusedProduct>())
    return product->activation;
  return node.As<compute::Activation>();
}

// A factor or a shift up to this size is one of a network's own, and not a
// change of units.
constexpr float kModest = 64;

bool IsInRange(const compute::Activation& activation) {
  const float scale = std::abs(activation.post_scale);
  return activation.kind != compute::ActivationKind::kExp && scale <= kModest &&
         scale >= 1 / kModest && std::abs(activation.post_shift) <= kModest;
}

// Whether it is a modest constant, or comes from a function such as a sigmoid.
bool IsGate(const Value* value) {
  using enum compute::ActivationKind;
  for (int hops = 0; hops < 4 && value->writers.size() == 1; ++hops) {
    const Node& writer = *value->writers[0];
    const auto activation = ActivationOf(writer);
    if (writer.Has<traits::SoftmaxAlong>()) return true;
    if (activation && !IsInRange(*activation)) return false;
    if (activation && activation->kind != kNone)
      return activation->kind == kSigmoid || activation->kind == kHardSigmoid ||
             activation->kind == kTanh ||
             (activation->kind == kClip &&
              std::max(-activation->alpha, activation->beta) <= kModest);
    if (IsProduct(writer) || writer.inputs.size() != 1 ||
        !(activation || writer.Has<traits::KeepsRange>()))
      return false;
    value = writer.inputs[0];
  }
  const Tensor* constant = FloatConstant(value);
  return constant != nullptr &&
         std::ranges::all_of(constant->ToVector<float>(),
                             [](float x) { return std::abs(x) <= kModest; });
}

bool KeepsRange(const Node& node) {
  if (const auto activation = ActivationOf(node)) return IsInRange(*activation);
  if (const auto arithmetic = node.As<traits::Arithmetic>())
    return arithmetic->kind == compute::BinaryKind::kMultiply
               ? std::ranges::any_of(node.inputs, IsGate)
               : arithmetic->kind != compute::BinaryKind::kDivide;
  // This trait also holds where an attribute is known only at run time.
  return IsProduct(node) ||
         node.bound.info->As<traits::KeepsRange>(node.bound.op.get())
             .has_value();
}

// A sum of products of a quantiser's levels is far past the range of float16.
bool ReadsLevels(const Node& node) {
  return std::ranges::any_of(node.inputs[0]->writers, [](const Node* writer) {
    return writer->Has<traits::Requantization>() ||
           writer->Has<traits::Quantization>();
  });
}

// Whether that input holds numbers which the node computes with. The parameters
// of a normalisation may stay in float32.
bool IsOperand(const Node& node, size_t index) {
  return !node.bound.IsReadOnHost(index) &&
         (index == 0 || !(node.Has<traits::ChannelAffine>() ||
                          node.Has<traits::LayerNormalization>()));
}

class Narrower {
 public:
  Narrower(Rewriter& rewriter, DType dtype)
      : rewriter_(rewriter), graph_(rewriter.graph()), dtype_(dtype) {}

  void Run() {
    const std::vector<Node*> nodes = graph_.Nodes();
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node)
      Survey(**node);
    for (Node* node : nodes) {
      if (!node->is_pure()) continue;
      ReadShapeOfCopy(*node);
      if (!wanted_.contains(node)) continue;
      if (const Value* residual = WideResidual(*node)) {
        if (!ActivationOf(*node)->IsIdentity()) continue;
        node = &SplitResidualOff(*node, *residual);
      }
      if (CanNarrow(*node)) Narrow(*node);
    }
  }

 private:
  // A product is wanted if another depends on it, and any other operator if a
  // wanted one reads it. The later nodes must have been surveyed.
  void Survey(const Node& node) {
    const auto writes_one_of = [&](const ValueSet& values) {
      return std::ranges::any_of(node.outputs, [&](const Value* value) {
        return values.contains(value);
      });
    };
    if (node.is_pure() && !node.bound.fallback &&
        writes_one_of(IsProduct(node) ? before_products_ : operands_) &&
        KeepsRange(node) &&
        node.bound.info->HasKernel(BackEndOf(rewriter_.target().place.kind),
                                   dtype_)) {
      wanted_.insert(&node);
      operands_.insert(node.inputs.begin(), node.inputs.end());
    }
    if (!IsProduct(node) && !writes_one_of(before_products_)) return;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!node.bound.inputs[i].meta_only)
        before_products_.insert(node.inputs[i]);
    }
  }

  // A residual that exists only in float32 may be a mask or a list of
  // coordinates, which no narrower type holds.
  const Value* WideResidual(const Node& node) const {
    const Value* residual = ActivationOf(node) && IsProduct(node)
                                ? node.input("Residual")
                                : nullptr;
    return residual != nullptr && CopyOf(*residual, node) == nullptr &&
                   residual != node.inputs[0]
               ? residual
               : nullptr;
  }

  // Returns the product, which a sum of its own now follows.
  Node& SplitResidualOff(Node& node, const Value& residual) {
    const Value& sum = *node.outputs[0];
    const Value& product = graph_.NewValue(*node.region, sum.name());
    OpDesc desc = node.desc;
    desc.inputs.erase("Residual");
    Rename(desc.outputs, sum, product);
    Node& alone = graph_.InsertBefore(node, std::move(desc));
    rewriter_.Replace(node,
                      {"elementwise_add",
                       {{"X", {product.name()}}, {"Y", {residual.name()}}},
                       {{"Out", {sum.name()}}}});
    return alone;
  }

  // The narrow tensor that `value` was widened from, or was rounded to before.
  const Value* CopyOf(const Value& value, const Node& reader) const {
    if (const Node* producer = Rewriter::Producer(value, reader);
        producer != nullptr && producer->type() == "@convert") {
      const Value& source = *producer->inputs[0];
      if (source.dtype() == dtype_ &&
          Rewriter::IsUnchangedBetween(source, *producer, reader))
        return &source;
    }
    const auto found = roundings_.find(&value);
    return found != roundings_.end() &&
                   found->second->region == reader.region &&
                   Rewriter::IsUnchangedBetween(value, *found->second, reader)
               ? found->second->outputs[0]
               : nullptr;
  }

  // A weight may vanish beside its neighbours, but a lone factor must not.
  bool Fits(const Tensor& constant) const {
    const std::vector<float> exact = constant.ToVector<float>();
    const std::vector<float> rounded = constant.Cast(dtype_).ToVector<float>();
    float largest = 0;
    for (size_t i = 0; i < exact.size(); ++i) {
      if (std::isinf(rounded[i]) != std::isinf(exact[i])) return false;
      largest = std::max(largest, std::abs(exact[i]));
    }
    constexpr float kLeastNormalHalf = 0x1p-14F;
    return dtype_ != DType::kFloat16 || largest == 0 ||
           largest >= kLeastNormalHalf;
  }

  bool CanNarrow(const Node& node) {
    bool has_copy = false;
    bool lacks_copy = false;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!IsOperand(node, i)) continue;
      const Value& value = *node.inputs[i];
      if (value.constant() == nullptr) {
        (CopyOf(value, node) != nullptr ? has_copy : lacks_copy) = true;
      } else if (FloatConstant(&value) == nullptr || !Fits(*value.constant())) {
        return rewriter_.Miss(node, "'", value.name(), "' does not fit ",
                              dtype_);
      }
    }
    if (!IsProduct(node)) return has_copy && !lacks_copy;
    if (ReadsLevels(node)) return rewriter_.Miss(node, "it is quantised");
    return has_copy || WeightsOf(node) != nullptr;
  }

  const Value& NarrowCopy(const Value& value, Node& reader) {
    if (const Tensor* constant = value.constant()) {
      const Value*& copy = constants_[&value];
      if (copy == nullptr || copy->owner != reader.region)
        copy = &graph_.Resolve(*reader.region,
                               rewriter_.AddConstant(reader, value.name(),
                                                     constant->Cast(dtype_)));
      return *copy;
    }
    if (const Value* copy = CopyOf(value, reader)) return *copy;
    const Value& copy = NewValueAs(graph_, reader, value, dtype_);
    roundings_[&value] = &graph_.InsertBefore(reader, ConvertOp(value, copy));
    return copy;
  }

  void Narrow(Node& node) {
    OpDesc desc = node.desc;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (IsOperand(node, i))
        Rename(desc.inputs, *node.inputs[i], NarrowCopy(*node.inputs[i], node));
    }
    std::vector<OpDesc> restorers;
    for (Value* value : node.outputs) {
      value->desc.dtype = DType::kFloat32;
      const Value& narrow = NewValueAs(graph_, node, *value, dtype_);
      Rename(desc.outputs, *value, narrow);
      restorers.push_back(ConvertOp(narrow, *value));
    }
    rewriter_.Replace(node, std::move(desc));
    for (OpDesc& restorer : restorers)
      graph_.InsertBefore(node, std::move(restorer));
  }

  // Otherwise a tensor would be widened only to give its shape.
  void ReadShapeOfCopy(Node& node) {
    if (node.type() != "shape") return;
    if (const Value* copy = CopyOf(*node.inputs[0], node))
      rewriter_.ReplaceInput(node, *node.inputs[0], *copy);
  }

  Rewriter& rewriter_;
  Graph& graph_;
  DType dtype_;
  std::unordered_set<const Node*> wanted_;
  ValueSet operands_;
  ValueSet before_products_;
  std::unordered_map<const Value*, const Node*> roundings_;
  std::unordered_map<const Value*, const Value*> constants_;
};

}  // namespace

void NarrowFloats(Rewriter& rewriter) {
  Narrower(rewriter, rewriter.target().precision == Precision::kFloat16
                         ? DType::kFloat16
                         : DType::kBFloat16)
      .Run();
}

}  // namespace paddle_ops

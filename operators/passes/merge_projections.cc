// Three products of one input are one wider product, which reads that input
// once and has the threads meet once. Attention reads its columns in place.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

// The float product of constants that gives `operand` to `attention`
// alone.
Node* FindProjection(const Value& operand, const Node& attention) {
  if (Rewriter::SoleReader(operand) != &attention) return nullptr;
  Node* node = operand.writers[0];
  if (node->type() != "@fused_linear" || node->input("Residual") != nullptr)
    return nullptr;
  return FloatConstant(node->input("Weight")) != nullptr &&
                 FloatConstant(node->input("Bias")) != nullptr
             ? node
             : nullptr;
}

int ColumnAxis(const Node& product) {
  return product.As<traits::FusedProduct>()->transposes_weight ? 0 : 1;
}

// `first` is the earlier of the two.
bool AreAlike(const Node& first, const Node& second) {
  const auto depth = [](const Node& product) {
    return product.input("Weight")->constant()->dim(1 - ColumnAxis(product));
  };
  return first.inputs[0] == second.inputs[0] &&
         first.desc.attrs == second.desc.attrs &&
         depth(first) == depth(second) &&
         Rewriter::IsUnchangedBetween(*first.inputs[0], first, second);
}

Tensor JoinConstants(const std::vector<Node*>& products, const char* slot,
                     int axis) {
  Shape shape = products[0]->input(slot)->constant()->shape();
  shape[axis] = 0;
  for (const Node* product : products)
    shape[axis] += product->input(slot)->constant()->dim(axis);
  Tensor joined;
  joined.Allocate({DType::kFloat32, shape});
  auto* to = joined.mutable_data<float>();
  const int64_t rows = shape.Product(0, axis);
  for (int64_t row = 0; row < rows; ++row) {
    for (const Node* product : products) {
      const Tensor& part = *product->input(slot)->constant();
      const int64_t length = part.numel() / rows;
      to = std::copy_n(part.data<float>() + row * length, length, to);
    }
  }
  return joined;
}

void MergeProducts(Rewriter& rewriter, const std::vector<Node*>& products) {
  Graph& graph = rewriter.graph();
  Node& first = *products[0];
  OpDesc merged = first.desc;
  merged.inputs["Weight"] = {rewriter.AddConstant(
      first, "projections",
      JoinConstants(products, "Weight", ColumnAxis(first)))};
  merged.inputs["Bias"] = {
      rewriter.AddConstant(first, "bias", JoinConstants(products, "Bias", 0))};
  merged.outputs["Out"] = {graph.NewValue(*first.region, "projected").name()};
  OpDesc split{"split", {{"X", merged.outputs["Out"]}}, {}, {{"axis", -1}}};
  for (Node* product : products) {
    split.outputs["Out"].push_back(product->outputs[0]->name());
    split.attrs["sections"].ints.push_back(
        product->input("Bias")->constant()->numel());
    graph.Remove(*product);
    // Freeing these now keeps the peak near one copy of the model.
    for (Value* value : {product->input("Weight"), product->input("Bias")}) {
      if (value->readers.empty() && !value->kept) value->initial = Variable();
    }
  }
  graph.InsertBefore(first, std::move(merged));
  graph.InsertBefore(first, std::move(split));
}

}  // namespace

void MergeProjections(Rewriter& rewriter) {
  const std::vector<Node*> nodes = rewriter.graph().Nodes();
  for (auto attention = nodes.begin(); attention != nodes.end(); ++attention) {
    if ((*attention)->type() != "@attention") continue;
    std::vector<Node*> products;
    for (const char* slot : {"Q", "K", "V"}) {
      if (Node* found = FindProjection(*(*attention)->input(slot), **attention))
        products.push_back(found);
    }
    std::ranges::sort(products, {}, [&](const Node* product) {
      return std::find(nodes.begin(), attention, product);
    });
    for (; products.size() > 1; products.erase(products.begin())) {
      std::vector<Node*> alike = products;
      std::erase_if(alike, [&](const Node* other) {
        return !AreAlike(*products[0], *other);
      });
      if (alike.size() < 2) continue;
      MergeProducts(rewriter, alike);
      break;
    }
  }
  ReadThroughViews(rewriter);
}

}  // namespace paddle_ops

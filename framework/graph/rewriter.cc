#include "paddle_ops/framework/graph/rewriter.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace paddle_ops {
namespace {

// The node of `region` that is or contains `node`, or null.
const Node* Within(const Region& region, const Node* node) {
  while (node != nullptr && node->region != &region) node = node->region->owner;
  return node;
}

// For two nodes of one region.
bool Precedes(const Node& a, const Node& b) {
  if (a.order != b.order) return a.order < b.order;
  const auto end = a.region->nodes.end();
  for (auto next = std::next(a.position); next != end && next->order == a.order;
       ++next) {
    if (&*next == &b) return true;
  }
  return false;
}

void Visit(Region& region, FunctionRef<void(Node&)> visit) {
  for (Node& node : region.nodes) {
    for (const auto& block : node.blocks) Visit(*block, visit);
    if (!node.removed && node.is_pure()) visit(node);
  }
}

// Nothing if the chain needs more than the inputs of `fused` and constants, if
// it does not give all the outputs, or if its shapes depend on data.
std::optional<ReplacedOps> KeepChain(const std::vector<Node*>& chain,
                                     const Node& fused) {
  ReplacedOps kept{.tensors = std::vector<Tensor>(fused.inputs.size())};
  std::unordered_map<const Value*, int> latest;
  for (int i = 0; i < std::ssize(fused.inputs); ++i)
    latest[fused.inputs[i]] = i;
  const auto add = [&](const Value* value, const Tensor& tensor) {
    kept.tensors.push_back(tensor);
    return latest[value] = static_cast<int>(kept.tensors.size()) - 1;
  };
  for (const Node* node : chain) {
    if (!node->bound.tensor_attrs.empty() ||
        std::ranges::any_of(node->bound.outputs, &BoundOp::Out::dynamic))
      return std::nullopt;
    ReplacedOps::Op& op = kept.ops.emplace_back(ReplacedOps::Op{node->bound});
    for (const Value* value : node->inputs) {
      // The fused operator may free a constant once it has packed it.
      if (value->constant() != nullptr) add(value, *value->constant());
      if (!latest.contains(value)) return std::nullopt;
      op.inputs.push_back(latest[value]);
    }
    for (const Value* value : node->outputs)
      op.outputs.push_back(add(value, {}));
  }
  for (size_t i = 0; i < fused.outputs.size(); ++i) {
    if (fused.bound.outputs[i].dynamic ||
        std::ranges::count(chain.back()->outputs, fused.outputs[i]) == 0)
      return std::nullopt;
    kept.results.push_back(latest[fused.outputs[i]]);
  }
  return kept;
}

}  // namespace

void Rewriter::ForEachPureNode(FunctionRef<void(Node&)> visit) {
  Visit(graph_.root(), visit);
}

bool Rewriter::IsSingleAssignment(const Value& value) {
  if (value.fed || value.desc.persistable || value.writers.size() != 1)
    return false;
  const Node& writer = *value.writers[0];
  return writer.is_pure() && writer.region == value.owner &&
         std::all_of(value.readers.begin(), value.readers.end(),
                     [&](const Node* reader) {
                       return Precedes(writer, *Within(*value.owner, reader));
                     });
}

Node* Rewriter::Producer(const Value& value, const Node& reader) {
  if (!IsSingleAssignment(value)) return nullptr;
  Node* writer = value.writers[0];
  return writer->region == reader.region && writer->segment == reader.segment
             ? writer
             : nullptr;
}

Node* Rewriter::SoleReader(const Value& value) {
  if (value.kept || value.readers.size() != 1) return nullptr;
  Node* reader = value.readers[0];
  return reader->is_pure() && Producer(value, *reader) != nullptr ? reader
                                                                  : nullptr;
}

Node* Rewriter::FirstReader(const Value& value) {
  Node* first = nullptr;
  for (Node* reader : value.readers) {
    if (reader->region != value.owner) return nullptr;
    if (first == nullptr || Precedes(*reader, *first)) first = reader;
  }
  return first;
}

bool Rewriter::IsUnchangedBetween(const Value& value, const Node& from,
                                  const Node& to) {
  if (value.is_shared()) return false;
  return std::none_of(value.writers.begin(), value.writers.end(),
                      [&](const Node* nested) {
                        const Node* writer = Within(*from.region, nested);
                        return writer != nullptr && !Precedes(*writer, from) &&
                               Precedes(*writer, to);
                      });
}

bool Rewriter::IsUnchangedDuring(const Value& value, const Region& region) {
  return value.owner != &region && !value.is_shared() &&
         std::none_of(value.writers.begin(), value.writers.end(),
                      [&](const Node* writer) {
                        return Within(*region.owner->region, writer) ==
                               region.owner;
                      });
}

Node* Rewriter::Fuse(std::vector<Node*> chain, OpDesc fused) {
  if (std::ranges::count(chain, chain[0]->region, &Node::region) ==
      std::ssize(chain))
    std::ranges::sort(
        chain, [](const Node* a, const Node* b) { return Precedes(*a, *b); });
  Node& last = *chain.back();
  const auto in_chain = [&](const Node* node) {
    return std::find(chain.begin(), chain.end(), node) != chain.end();
  };
  const auto miss = [&](const auto&... reason) {
    Miss(last, reason...);
    return nullptr;
  };
  for (const Node* node : chain) {
    if (!node->is_pure() || node->region != last.region ||
        node->segment != last.segment)
      return miss("a side effect or a sub-block lies between its operators");
    if (node == &last) break;
    for (const Value* value : node->outputs) {
      if (value->kept || !IsSingleAssignment(*value) ||
          !std::all_of(value->readers.begin(), value->readers.end(), in_chain))
        return miss("'", value->name(), "' is also used elsewhere");
    }
    for (const Value* value : node->inputs) {
      if (!IsUnchangedBetween(*value, *node, last))
        return miss("'", value->name(), "' is overwritten on the way");
    }
  }
  Node& result = graph_.InsertBefore(last, std::move(fused));
  if (result.bound.info->takes != nullptr) {
    std::optional<ReplacedOps> kept = KeepChain(chain, result);
    if (!kept) {
      graph_.Remove(result);
      return miss("the fused operator could not fall back on these operators");
    }
    result.bound.fallback = std::make_shared<ReplacedOps>(std::move(*kept));
  }
  for (Node* node : chain) graph_.Remove(*node);
  // Freeing replaced weights now keeps the peak near one copy of the model.
  for (const Node* node : chain) {
    for (Value* value : node->inputs) {
      if (value->constant() != nullptr && value->readers.empty() &&
          !value->kept)
        value->initial = Variable();
    }
  }
  return &result;
}

Node& Rewriter::Replace(Node& node, OpDesc desc) {
  graph_.Remove(node);
  return graph_.InsertBefore(node, std::move(desc));
}

Node& Rewriter::ReplaceInput(Node& node, const Value& from, const Value& to) {
  OpDesc desc = node.desc;
  for (auto& [slot, names] : desc.inputs)
    std::replace(names.begin(), names.end(), from.name(), to.name());
  for (auto& [name, attr] : desc.attrs) {
    if (attr.names_variables())
      std::replace(attr.strings.begin(), attr.strings.end(), from.name(),
                   to.name());
  }
  Node& result = Replace(node, std::move(desc));
  result.bound.fallback = node.bound.fallback;
  return result;
}

bool Rewriter::Bypass(Node& node, Value& source) {
  if (node.outputs.size() != 1) return false;
  const Value& copy = *node.outputs[0];
  const bool readers_can_switch =
      !copy.kept && IsSingleAssignment(copy) &&
      std::all_of(
          copy.readers.begin(), copy.readers.end(), [&](const Node* reader) {
            return reader->bound.has_kernels && reader->region == node.region &&
                   IsUnchangedBetween(source, node, *reader);
          });
  if (readers_can_switch) {
    while (!copy.readers.empty())
      ReplaceInput(*copy.readers.back(), copy, source);
    graph_.Remove(node);
    return true;
  }
  // Otherwise the source's producer may write the copy itself.
  Node* producer = Producer(source, node);
  if (producer == nullptr || producer->outputs.size() != 1) return false;
  OpDesc desc = producer->desc;
  desc.outputs.begin()->second = {copy.name()};
  // Some operators follow the declared rank of their output, and a sum stays
  // int32 if it is declared so.
  const auto hints = [](const Value& value) {
    return std::pair(value.desc.dims && value.desc.dims->empty(),
                     value.desc.dtype == DType::kInt32);
  };
  Node* moved = hints(source) == hints(copy)
                    ? Fuse({producer, &node}, std::move(desc))
                    : nullptr;
  // An error is to name the producer, and not the copy.
  if (moved != nullptr) moved->index = producer->index;
  return moved != nullptr;
}

void Rewriter::Delay(Node& node, Node& reader) {
  if (Producer(*node.outputs[0], reader) != &node ||
      !std::all_of(node.inputs.begin(), node.inputs.end(),
                   [&](const Value* value) {
                     return IsUnchangedBetween(*value, node, reader);
                   }))
    return;
  node.region->nodes.splice(reader.position, node.region->nodes, node.position);
  node.order = reader.order;
}

Node& Rewriter::Enclose(Node& first, Node& last, OpDesc schedule) {
  Node& owner = graph_.InsertBefore(first, std::move(schedule));

  owner.schedule = first.schedule;
  std::for_each(first.position, std::next(last.position), [&](Node& node) {
    if (node.schedule == owner.schedule) node.schedule = &owner;
  });
  return owner;
}

std::string Rewriter::AddConstant(const Node& user, const std::string& hint,
                                  Tensor tensor) {
  Value& value = graph_.NewValue(*user.region, hint);
  value.initial = std::move(tensor);
  return value.name();
}

}  // namespace paddle_ops

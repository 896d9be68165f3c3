// A decoder's loop joins each step's keys and values to all the earlier ones,
// and assigns the result back, which copies the whole cache twice. Where only
// attention reads its elements, the cache can instead have room to grow. See
// control_flow/cache_ops.cc for its two variables.

#include <algorithm>
#include <iterator>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/operators/passes/passes.h"

namespace paddle_ops {
namespace {

bool IsInside(const Node& node, const Region& region) {
  const Node* outer = &node;
  while (outer != nullptr && outer->region != &region)
    outer = outer->region->owner;
  return outer != nullptr;
}

bool IsKeysOrValues(const Node& reader, size_t input) {
  const BoundOp::In& bound = reader.bound.inputs[input];
  return reader.type() == "@attention" &&
         (bound.slot == "K" || bound.slot == "V");
}

// `joined` is concat(cache, ...), and `store` writes it to `cache`. The concat
// may do that itself, and then the two values are one.
struct GrowingCache {
  static std::optional<GrowingCache> Of(Node& concat) {
    GrowingCache found{&concat, &concat, concat.inputs[0], concat.outputs[0]};
    if (found.joined == found.cache) return found;
    if (found.joined->kept || !Rewriter::IsSingleAssignment(*found.joined))
      return std::nullopt;
    for (Node* reader : found.joined->readers) {
      found.store = reader;
      if (reader->Has<traits::Copy>() && reader->region == concat.region &&
          reader->outputs == std::vector{found.cache})
        return found;
    }
    return std::nullopt;
  }

  const Region& body() const { return *concat->region; }

  // The other nodes of the loop that read the cache, before or after it grows.
  std::vector<Node*> Readers() const {
    std::vector<Node*> readers;
    for (const Value* value : {cache, joined}) {
      for (Node* reader : value->readers) {
        if (reader != concat && reader != store && IsInside(*reader, body()) &&
            std::ranges::count(readers, reader) == 0)
          readers.push_back(reader);
      }
    }
    return readers;
  }

  bool CanRead(const Node& reader) const {
    if (reader.region != &body() || !reader.is_pure()) return false;
    for (size_t i = 0; i < reader.inputs.size(); ++i) {
      if (reader.inputs[i] != cache && reader.inputs[i] != joined) continue;
      // A fallback could read the elements that the fused operator does not.
      if (!IsKeysOrValues(reader, i) &&
          (!reader.bound.inputs[i].meta_only || reader.bound.fallback))
        return false;
    }
    return true;
  }

  bool IsSafe(Rewriter& rewriter) const {
    const auto is_other_writer = [&](const Node* writer) {
      return writer != store && IsInside(*writer, body());
    };
    // A run that fails must leave persistable state as its last step left it.
    if (cache->owner == &body() || cache->desc.persistable ||
        cache->crosses_tasks ||
        std::ranges::any_of(cache->writers, is_other_writer) ||
        std::ranges::count(concat->inputs, cache) != 1)
      return rewriter.Miss(*concat, "'", cache->name(),
                           "' does not only grow in this loop");
    const auto reads_old_cache = [&](const Node& node) {
      return !node.removed && &node != concat &&
             std::ranges::count(node.inputs, cache) > 0;
    };
    if (std::any_of(concat->position, store->position, reads_old_cache))
      return rewriter.Miss(*concat, "'", cache->name(),
                           "' is read after it is joined");
    const std::vector<Node*> readers = Readers();
    return std::ranges::all_of(
               readers, [&](const Node* one) { return CanRead(*one); }) ||
           rewriter.Miss(*concat, "more than attention reads the elements of '",
                         cache->name(), "'");
  }

  Node* concat;
  Node* store;
  Value* cache;
  Value* joined;
};

// The attention that it replaces stays as its fallback, after a dense copy.
void AttendToStorage(Rewriter& rewriter, Node& attention, const Value& read,
                     const Value& storage, const Value& used) {
  Graph& graph = rewriter.graph();
  OpDesc fused = attention.desc;
  for (const std::string slot : {"K", "V"}) {
    if (attention.input(slot) != &read) continue;
    fused.inputs[slot] = {storage.name()};
    fused.inputs[slot + "Used"] = {used.name()};
  }
  const Value& dense = graph.NewValue(*attention.region, read.name());
  Node& copy = graph.InsertBefore(
      attention, {"@read_cache",
                  {{"Storage", {storage.name()}}, {"Used", {used.name()}}},
                  {{"Out", {dense.name()}}}});
  // If it refuses, the copy and the attention are still right.
  rewriter.Fuse({&copy, &rewriter.ReplaceInput(attention, read, dense)},
                std::move(fused));
}

void InsertAfterLoop(Graph& graph, Node& loop, OpDesc desc) {
  Node& node = graph.InsertBefore(loop, std::move(desc));
  std::list<Node>& nodes = loop.region->nodes;
  nodes.splice(std::next(loop.position), nodes, node.position);
  ++node.segment;
}

void GrowInPlace(Rewriter& rewriter, const GrowingCache& found) {
  Graph& graph = rewriter.graph();
  Node& loop = *found.body().owner;
  const Value& storage = graph.NewValue(*loop.region, found.cache->name());
  const Value& used = graph.NewValue(*loop.region, found.cache->name());
  const Strings cache = {found.cache->name()};
  const Strings stored = {storage.name()};
  const Strings described = {used.name()};
  graph.InsertBefore(loop, {"@open_cache",
                            {{"X", cache}},
                            {{"Storage", stored}, {"Used", described}}});
  InsertAfterLoop(
      graph, loop,
      {"@close_cache",
       {{"Storage", stored}, {"Used", described}},
       {{"Out", cache}, {"Cleared", {storage.name(), used.name()}}}});

  Strings parts = found.concat->desc.inputs.at("X");
  parts.erase(parts.begin());
  if (found.store != found.concat) graph.Remove(*found.store);
  rewriter.Replace(*found.concat,
                   {"@append_to_cache",
                    {{"Used", described}, {"X", parts}},
                    {{"Storage", stored}, {"UsedOut", described}},
                    {{"axis", found.concat->desc.Attr("axis", 0)}}});
  for (const Value* read : {found.cache, found.joined}) {
    for (Node* reader : found.Readers()) {
      if (std::ranges::count(reader->inputs, read) == 0) continue;
      if (reader->type() == "@attention") {
        AttendToStorage(rewriter, *reader, *read, storage, used);
      } else {
        rewriter.ReplaceInput(*reader, *read, used);
      }
    }
  }
}

}  // namespace

void GrowCachesInPlace(Rewriter& rewriter) {
  for (Node* node : rewriter.graph().Nodes()) {
    const Node* owner = node->region->owner;
    if (node->type() != "concat" || node->inputs.size() < 2 ||
        !node->bound.tensor_attrs.empty() || owner == nullptr ||
        !owner->Has<traits::Loop>())
      continue;
    const std::optional<GrowingCache> found = GrowingCache::Of(*node);
    // The loop reads its condition between the iterations.
    if (found && std::ranges::count(owner->inputs, found->cache) == 0 &&
        found->IsSafe(rewriter))
      GrowInPlace(rewriter, *found);
  }
}

}  // namespace paddle_ops

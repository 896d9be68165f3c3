#include <cstdint>
#include <unordered_map>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct GraphReindex {
  Input x;
  Input neighbors;
  Input count;
  Output sources;
  Output targets;
  Output nodes;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Neighbors", neighbors);
    s.In("Count", count);
    s.Unused({"HashTable_Value", "HashTable_Index"});
    s.Out("Reindex_Src", sources).Dynamic();
    s.Out("Reindex_Dst", targets).Dynamic();
    s.Out("Out_Nodes", nodes).Dynamic();
  }
  void Infer(InferContext& c) const {
    Require(c[x].numel() > 0 && c[count].numel() % c[x].numel() == 0,
            "Count must have a value for each node, for each kind of edge");
  }
  void Run(KernelContext& c) const {
    IndexList order = ReadIndices(c, x);
    std::unordered_map<int64_t, int64_t, std::hash<int64_t>, std::equal_to<>,
                       HostAllocator<std::pair<const int64_t, int64_t>>>
        numbers;
    for (int64_t i = 0; i < std::ssize(order); ++i) numbers[order[i]] = i;
    IndexList from = ReadIndices(c, neighbors);
    IndexList to;
    const IndexList counts = ReadIndices(c, count);
    for (int64_t i = 0; i < std::ssize(counts); ++i)
      to.insert(to.end(),
                CheckId(counts[i], std::ssize(from) - std::ssize(to) + 1),
                numbers[order[i % c[x].numel()]]);
    Require(to.size() == from.size(),
            "Count must sum to the number of Neighbors");
    for (int64_t& node : from) {
      const auto [entry, is_new] = numbers.try_emplace(node, std::ssize(order));
      if (is_new) order.push_back(node);
      node = entry->second;
    }
    WriteIndices(c, sources, from, c[x].dtype());
    WriteIndices(c, targets, to, c[x].dtype());
    WriteIndices(c, nodes, order, c[x].dtype());
  }
};

}  // namespace

void RegisterGraphReindex(OpRegistry& r) {
  r.Add(OpDef<GraphReindex>("graph_reindex",
                            "Numbers the nodes X and then their new Neighbors "
                            "from 0, and gives the edges in those numbers.")
            .SharedKernel(Types<int32_t, int64_t>()));

  r.Add(PirForm{.name = "reindex_graph",
                .type = "graph_reindex",
                .operands = {"X", "Neighbors", "Count", "", ""},
                .results = {"Reindex_Src", "Reindex_Dst", "Out_Nodes"}});
}

}  // namespace paddle_ops

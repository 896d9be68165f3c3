#include "paddle_ops/framework/api/data_flow.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/api/model_graph.h"

namespace paddle_ops {
namespace {

// A fused operator expands to several, whose own variables no slot names.
void AddNamed(const std::vector<Value*>& values, const SlotMap& slots,
              Strings& names) {
  for (const auto& [slot, named] : slots) {
    for (const Value* value : values) {
      if (std::ranges::count(named, value->name()) > 0 &&
          std::ranges::count(names, value->name()) == 0)
        names.push_back(value->name());
    }
  }
}

}  // namespace

DataFlow TraceDataFlow(const Program& program) {
  Require(!program.blocks.empty(), "the program has no block");
  std::vector<size_t> index_in_file;
  Program portless = program;
  portless.blocks[0].ops.clear();
  const std::vector<OpDesc>& ops = program.blocks[0].ops;
  for (size_t i = 0; i < ops.size(); ++i) {
    if (ops[i].type == "feed" || ops[i].type == "fetch") continue;
    index_in_file.push_back(i);
    portless.blocks[0].ops.push_back(ops[i]);
  }

  Graph graph(std::move(portless));
  DataFlow flow;
  flow.ops.resize(ops.size());
  flow.is_repeatable = FindCarriedState(graph).empty();
  for (const Node* node : graph.Nodes()) {
    flow.is_repeatable &= !node->bound.info->has_side_effects;
    for (const Value* value : node->outputs) {
      if (value->owner == &graph.root()) flow.written.insert(value->name());
    }
    if (node->region != &graph.root() || !node->bound.has_kernels) continue;
    const size_t i = index_in_file[node->index];
    AddNamed(node->inputs, ops[i].inputs, flow.ops[i].inputs);
    AddNamed(node->outputs, ops[i].outputs, flow.ops[i].outputs);
  }
  return flow;
}

}  // namespace paddle_ops

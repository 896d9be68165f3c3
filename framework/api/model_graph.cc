#include "paddle_ops/framework/api/model_graph.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/api/compile.h"
#include "paddle_ops/framework/graph/rewriter.h"
#include "paddle_ops/framework/training/saved_backward.h"

namespace paddle_ops {
namespace {

// Removes the feeds and fetches, and returns the variable that holds each
// output when the block ends. A fetch that other operators follow becomes a
// copy, since they may overwrite its variable.
Strings DetachPorts(BlockDesc& main, const std::vector<VarDesc>& outputs) {
  while (!main.ops.empty() && main.ops.back().type == "fetch")
    main.ops.pop_back();
  std::erase_if(main.ops, [](const OpDesc& op) { return op.type == "feed"; });
  Strings names;
  for (const VarDesc& output : outputs) names.push_back(output.name);
  for (OpDesc& op : main.ops) {
    if (op.type != "fetch") continue;
    const std::string source = op.Input("X");
    const auto column = op.Attr<int64_t>("col", -1);
    const bool is_there =
        column >= 0 && column < std::ssize(names) && names[column] == source;
    const auto name = is_there ? names.begin() + column
                               : std::find(names.begin(), names.end(), source);
    if (name == names.end()) continue;
    *name = StrCat(source, "@FETCH", name - names.begin());
    op = {"assign", {{"X", {source}}}, {{"Out", {*name}}}};
  }
  return names;
}

// A program that drops at random and learns nothing was exported by mistake.
void RejectStrayDropout(Graph& graph) {
  if (graph.HasGradients()) return;
  for (const Node* node : graph.Nodes()) {
    if (node->type() == "dropout_train" && node->input("Seed") == nullptr)
      Fail(ErrorCode::kUnsupported, node->Location(),
           ": dropout is in training mode, but there is no backward pass; "
           "export the model in eval mode");
  }
}

// By variable, the output slots that name it.
std::map<std::string, std::string> FindOutputSlots(const Program& program) {
  std::map<std::string, std::string> slots;
  for (const BlockDesc& block : program.blocks) {
    for (const OpDesc& op : block.ops) {
      // Such an operator only lists what its block may write.
      if (op.attrs.contains("sub_block")) continue;
      for (const auto& [slot, names] : op.outputs) {
        for (const std::string& name : names)
          slots[name] = StrCat("output slot '", slot, "' of ", op.type);
      }
    }
  }
  return slots;
}

// A variable that has no value is an error to an operator, but a fetch would
// give it as an empty tensor, also through copies.
void RejectUnwritten(const Value& fetched,
                     const std::map<std::string, std::string>& slots) {
  const Value* value = &fetched;
  std::set<const Value*> seen;
  while (value->writers.size() == 1 && value->writers[0]->type() == "assign" &&
         seen.insert(value).second)
    value = value->writers[0]->inputs[0];
  const auto slot = slots.find(value->name());
  if (value->writers.empty() && !value->fed && !value->desc.persistable &&
      slot != slots.end())
    Fail(ErrorCode::kUnsupported, "cannot fetch '", fetched.name(),
         "': ", slot->second, " is not supported");
}

bool IsOnlyUploaded(const Value& input) {
  if (input.outlives_block() || input.crosses_tasks) return false;
  for (const Node* reader : input.readers) {
    for (size_t i = 0; i < reader->inputs.size(); ++i) {
      if (reader->inputs[i] == &input && !reader->bound.inputs[i].meta_only &&
          reader->type() != "@copy_to_device")
        return false;
    }
  }
  return true;
}

}  // namespace

std::string FindCarriedState(Graph& graph) {
  for (const Value& value : graph.values()) {
    if (!value.desc.persistable || value.writers.empty()) continue;
    const Node& writer = *value.writers.front();
    const bool is_set_afresh =
        writer.region == &graph.root() && writer.bound.has_kernels &&
        std::all_of(value.readers.begin(), value.readers.end(),
                    [&](const Node* reader) {
                      return reader->region == writer.region &&
                             reader->order > writer.order;
                    });
    if (!is_set_afresh) return value.name();
  }
  return "";
}

ModelGraph::ModelGraph(Model model, const Options& options) {
  Require(!model.program.blocks.empty(), "the program has no block");
  RebuildSavedBackward(model.program);
  inputs = model.program.Feeds();
  BlockDesc& main = model.program.blocks[0];
  if (options.fetch.empty()) {
    outputs = model.program.Fetches();
  } else {
    std::erase_if(main.ops,
                  [](const OpDesc& op) { return op.type == "fetch"; });
  }
  fetched = DetachPorts(main, outputs);

  const auto slots = FindOutputSlots(model.program);
  graph = std::make_unique<Graph>(std::move(model.program));
  RejectStrayDropout(*graph);
  for (const std::string& name : options.fetch) {
    const Value* value = graph->FindRootValue(name);
    if (value == nullptr)
      Fail(ErrorCode::kNotFound, "cannot fetch '", name,
           "': the main block has no such variable");
    outputs.push_back(value->desc);
    fetched.push_back(name);
  }
  for (auto& [name, initial] : model.parameters) {
    Value& value = graph->Resolve(graph->root(), name);
    value.desc.persistable = true;
    value.initial = std::move(initial);
  }
  for (const std::string& name : fetched)
    graph->Resolve(graph->root(), name).kept = true;
  for (const VarDesc& input : inputs) {
    Value& value = graph->Resolve(graph->root(), input.name);
    value.fed = true;
    input_is_needed.push_back(value.kept || !value.readers.empty());
  }
  for (const std::string& name : fetched)
    RejectUnwritten(graph->Resolve(graph->root(), name), slots);
  trace = ShapeTrace(*graph, inputs);
  RunPasses(*graph, options);
  for (const std::string& name : fetched) {
    const Value& value = graph->Resolve(graph->root(), name);
    const auto is_kernel = [](const Node* node) {
      return node->bound.has_kernels;
    };
    output_may_be_lent.push_back(Rewriter::IsSingleAssignment(value) &&
                                 !value.crosses_tasks &&
                                 std::ranges::count(fetched, name) == 1 &&
                                 std::ranges::all_of(value.readers, is_kernel));
  }
  carried_state = FindCarriedState(*graph);
  for (const VarDesc& input : inputs) {
    const Value& value = graph->Resolve(graph->root(), input.name);
    input_may_stay.push_back(
        value.outlives_block() ||
        std::any_of(
            value.readers.begin(), value.readers.end(), [](const Node* reader) {
              return !reader->bound.has_kernels && !reader->is_schedule();
            }));
    input_is_only_uploaded.push_back(!options.place.is_cpu() &&
                                     IsOnlyUploaded(value));
  }
}

}  // namespace paddle_ops

#include "paddle_ops/framework/api/paddle_infer/probes.h"

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace paddle_infer::ops_internal {
namespace {

using paddle_ops::OpDesc;

OpDesc Fetch(const std::string& name, size_t column) {
  return {
      "fetch", {{"X", {name}}}, {}, {{"col", static_cast<int64_t>(column)}}};
}

// A file may leave columns out or skip some. Returns how many there are.
size_t NumberFetches(std::vector<OpDesc>& ops) {
  std::map<int64_t, OpDesc*> by_column;
  for (OpDesc& op : ops) {
    if (op.type != "fetch") continue;
    const auto column = op.Attr<int64_t>("col", std::ssize(by_column));
    by_column[column] = &op;
  }
  size_t count = 0;
  for (const auto& [column, op] : by_column)
    *op = Fetch(op->Input("X"), count++);
  return count;
}

}  // namespace

std::vector<HookCall> AddProbes(paddle_ops::Program& program,
                                const paddle_ops::DataFlow& flow,
                                const Probes& probes) {
  std::vector<OpDesc> own = std::exchange(program.blocks[0].ops, {});
  std::vector<OpDesc>& ops = program.blocks[0].ops;
  const size_t first_variable = NumberFetches(own);
  size_t next_column = first_variable + probes.variables.size();

  std::vector<HookCall> calls;
  // By variable, the output that has its present value.
  std::map<std::string, size_t> fetched;
  const auto show = [&](bool is_input, const std::string& type,
                        const paddle_ops::Strings& names) {
    for (const std::string& name : names) {
      const auto [entry, is_new] = fetched.try_emplace(name, next_column);
      if (is_new) ops.push_back(Fetch(name, next_column++));
      calls.push_back({is_input, type, name, entry->second});
    }
  };
  for (size_t i = 0; i < own.size(); ++i) {
    const OpDesc& op = own[i];
    if (probes.op_inputs) show(true, op.type, flow.ops[i].inputs);
    ops.push_back(op);
    // Control flow may write what its slots do not list.
    if (flow.ops[i].outputs.empty()) fetched.clear();
    for (const std::string& name : flow.ops[i].outputs) fetched.erase(name);
    if (probes.op_outputs) show(false, op.type, flow.ops[i].outputs);
  }
  for (size_t i = 0; i < probes.variables.size(); ++i)
    ops.push_back(Fetch(probes.variables[i], first_variable + i));
  return calls;
}

}  // namespace paddle_infer::ops_internal

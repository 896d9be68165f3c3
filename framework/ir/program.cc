#include "paddle_ops/framework/ir/program.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace paddle_ops {
namespace {

const std::string& FirstName(const SlotMap& slots, std::string_view slot) {
  static const std::string none;
  const auto found = slots.find(slot);
  return found == slots.end() || found->second.empty() ? none
                                                       : found->second[0];
}

std::vector<VarDesc> Ports(const Program& program, std::string_view type) {
  if (program.blocks.empty()) return {};
  const BlockDesc& main = program.blocks[0];
  std::unordered_map<std::string_view, const VarDesc*> declared;
  for (const VarDesc& var : main.vars) declared[var.name] = &var;
  std::map<int64_t, VarDesc> by_column;
  for (const OpDesc& op : main.ops) {
    if (op.type != type) continue;
    const std::string& name = type == "feed" ? op.Output("Out") : op.Input("X");
    const auto column =
        op.Attr<int64_t>("col", static_cast<int64_t>(by_column.size()));
    const auto found = declared.find(name);
    Require(!name.empty(), "a ", type, " operator names no variable");
    Require(column >= 0 && !by_column.contains(column), "the ", type, " of '",
            name, "' has a negative or repeated col, ", column);
    by_column[column] =
        found != declared.end() ? *found->second : VarDesc{name};
  }
  std::vector<VarDesc> ports;
  ports.reserve(by_column.size());
  for (auto& [column, var] : by_column) ports.push_back(std::move(var));
  return ports;
}

}  // namespace

const std::string& OpDesc::Input(std::string_view slot) const {
  return FirstName(inputs, slot);
}
const std::string& OpDesc::Output(std::string_view slot) const {
  return FirstName(outputs, slot);
}

int Program::AddBlock(int parent, std::vector<VarDesc> vars,
                      std::vector<OpDesc> ops) {
  blocks.push_back({std::move(vars), std::move(ops), parent});
  return static_cast<int>(blocks.size()) - 1;
}

std::vector<VarDesc> Program::Feeds() const { return Ports(*this, "feed"); }
std::vector<VarDesc> Program::Fetches() const { return Ports(*this, "fetch"); }

std::vector<VarDesc> Program::Parameters() const {
  std::map<std::string_view, const VarDesc*> by_name;
  for (const BlockDesc& block : blocks) {
    for (const VarDesc& var : block.vars) {
      if (var.persistable &&
          (var.kind == VarKind::kTensor || var.kind == VarKind::kSelectedRows))
        by_name.emplace(var.name, &var);
    }
  }
  std::vector<VarDesc> parameters;
  parameters.reserve(by_name.size());
  for (const auto& [name, var] : by_name) parameters.push_back(*var);
  return parameters;
}

}  // namespace paddle_ops

#include "paddle_ops/framework/io/unread_fills.h"

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace paddle_ops {
namespace {

using Names = std::unordered_set<std::string>;

// These are what PIR's assignments to an existing tensor become. Other
// operators may leave their output as it was.
bool Overwrites(const OpDesc& op) {
  return op.type == "fill_constant" || op.type == "assign" ||
         op.type == "assign_value" || op.type == "as_complex";
}

// Takes what the operator reads out of `unread`.
void NoteReads(const OpDesc& op, Names& unread) {
  const auto note = [&](const Strings& names) {
    for (const std::string& name : names) unread.erase(name);
  };
  for (const auto& [slot, names] : op.inputs) note(names);
  for (const auto& [name, attr] : op.attrs) {
    if (attr.names_variables()) note(attr.strings);
  }
}

void NoteOtherBlocksReads(const Program& program, const BlockDesc& block,
                          Names& unread) {
  for (const BlockDesc& other : program.blocks) {
    if (&other == &block) continue;
    for (const OpDesc& op : other.ops) NoteReads(op, unread);
  }
}

}  // namespace

void RemoveUnreadFills(Program& program) {
  // Without a fetch, the host may read any variable.
  if (std::ranges::count(program.blocks[0].ops, "fetch", &OpDesc::type) == 0)
    return;
  for (BlockDesc& block : program.blocks) {
    Names own;
    for (const VarDesc& var : block.vars) {
      if (!var.persistable) own.insert(var.name);
    }
    Names unread = own;
    NoteOtherBlocksReads(program, block, unread);
    std::vector<OpDesc> kept;
    for (auto op = block.ops.rbegin(); op != block.ops.rend(); ++op) {
      const std::string& out = op->Output("Out");
      if (op->type == "fill_constant" && unread.contains(out)) continue;
      if (Overwrites(*op) && own.contains(out)) unread.insert(out);
      NoteReads(*op, unread);
      if (op->attrs.contains("sub_block"))
        NoteOtherBlocksReads(program, block, unread);
      kept.push_back(std::move(*op));
    }
    std::ranges::reverse(kept);
    block.ops = std::move(kept);
  }
}

}  // namespace paddle_ops

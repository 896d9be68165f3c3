#include "paddle_ops/framework/graph/pass_manager.h"

#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/file.h"
#include "paddle_ops/platform/wildcard.h"

namespace paddle_ops {
namespace {

constexpr std::string_view kExtension = ".pass.txt";

std::string ListValues(const std::vector<Value*>& values, const auto& slots) {
  Strings texts;
  for (size_t i = 0; i < values.size(); ++i) {
    texts.push_back(StrCat(slots[i].slot, "=", values[i]->name()));
    if (const Tensor* constant = values[i]->constant())
      texts.back() += StrCat(" ", constant->dtype(), constant->shape());
  }
  return StrJoin(texts);
}

void ListRegion(const Region& region, const std::string& indent,
                std::string& text) {
  for (const Node& node : region.nodes) {
    if (node.removed) continue;
    Strings attrs;
    for (const auto& [name, attr] : node.desc.attrs)
      attrs.push_back(StrCat(name, "=", StrJoin(attr.ints, " "),
                             StrJoin(attr.reals, " "),
                             StrJoin(attr.strings, " ")));
    std::string own_indent = indent;
    for (const Node* owner = node.schedule; owner != nullptr;
         owner = owner->schedule)
      own_indent += "  ";
    text += StrCat(own_indent, node.type(), "(",
                   ListValues(node.inputs, node.bound.inputs), ") -> (",
                   ListValues(node.outputs, node.bound.outputs), ") {",
                   StrJoin(attrs), "}\n");
    for (const auto& block : node.blocks)
      ListRegion(*block, indent + "  ", text);
  }
}

// The listings of an earlier compilation would pass for this one's.
void PrepareFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  const std::string pattern = StrCat("[0-9][0-9]_*", kExtension);
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    if (MatchesWildcard(pattern, StrCat(entry->path().filename())))
      std::filesystem::remove(entry->path(), error);
  }
  if (error)
    Fail(ErrorCode::kUnavailable, "cannot write in '", folder,
         "': ", error.message());
}

}  // namespace

PassManager::PassManager(Graph& graph, const Target& target,
                         const Logger& logger,
                         std::filesystem::path dump_folder)
    : rewriter_(graph, target),
      logger_(logger),
      dump_folder_(std::move(dump_folder)) {
  if (dump_folder_.empty()) return;
  PrepareFolder(dump_folder_);
  Dump("given", {});
}

void PassManager::Run(std::string_view name, void (*pass)(Rewriter&)) {
  pass(rewriter_);
  const Strings misses = rewriter_.TakeMisses();
  for (const std::string& miss : misses) logger_.Log(2, name, " left ", miss);
  if (!dump_folder_.empty()) Dump(name, misses);
}

void PassManager::RunFusions() {
  for (const Fusion& fusion : OpRegistry::Global().fusions())
    Run(fusion.name, fusion.run);
}

void PassManager::Dump(std::string_view name, const Strings& misses) {
  std::string text;
  for (const std::string& miss : misses) text += StrCat("# Left ", miss, "\n");
  ListRegion(rewriter_.graph().root(), "", text);
  AtomicFileWriter file(dump_folder_ / StrCat(dumps_ < 10 ? "0" : "", dumps_,
                                              "_", name, kExtension));
  ++dumps_;
  file.Write(text);
  file.Commit();
}

}  // namespace paddle_ops

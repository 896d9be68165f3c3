#include "tools/pictures/ledger.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "paddle_ops/platform/error.h"
#include "tools/pictures/output_names.h"
#include "tools/pictures/record.h"

namespace paddle_ops::runner {
namespace {

namespace fs = std::filesystem;

constexpr char kName[] = ".outputs";

}  // namespace

Ledger::Ledger(fs::path folder) : folder_(std::move(folder)) {
  std::ifstream file(folder_ / kName, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    const Record row = Record::parse(line, nullptr, false);
    if (!row.is_array() || row.size() != 3 ||
        !std::ranges::all_of(row, &Record::is_string))
      continue;
    entries_[row[0]] = {row[1], row[2]};
    paths_by_owner_.emplace(row[1], row[0]);
  }
}

std::string Ledger::OwnerOf(const fs::path& file) const {
  const auto entry = entries_.find(file.lexically_relative(folder_));
  return entry != entries_.end() && entry->second.stamp == StampOf(file)
             ? entry->second.owner
             : "";
}

void Ledger::Commit(WholeFile& file, const std::string& owner) {
  const std::string name = file.path().lexically_relative(folder_);
  const Entry& entry = entries_[name] = {owner, StampOf(file.Close())};
  std::ofstream list(folder_ / kName, std::ios::binary | std::ios::app);
  // The first line end closes a line that a kill has cut short.
  if (!(list << '\n' << Record{name, owner, entry.stamp}.dump()).flush())
    Fail(ErrorCode::kUnavailable, "cannot write in '", folder_.string(), "'");
  file.Commit();
}

void Ledger::RemoveOutputsOf(const std::string& owner) {
  for (auto [each, end] = paths_by_owner_.equal_range(owner); each != end;
       ++each) {
    const fs::path file = folder_ / each->second;
    if (StaysInside(each->second) && OwnerOf(file) == owner) remove(file);
  }
}

void DropOutputs(std::vector<InputFile>& inputs) {
  std::map<fs::path, Ledger> ledgers;
  const auto is_output = [&](const InputFile& input) {
    const fs::path file = fs::absolute(input.path).lexically_normal();
    for (fs::path folder = file; folder.has_relative_path();) {
      folder = folder.parent_path();
      if (!ledgers.try_emplace(folder, folder)
               .first->second.OwnerOf(file)
               .empty())
        return true;
    }
    return false;
  };
  if (!std::ranges::all_of(inputs, is_output)) std::erase_if(inputs, is_output);
}

}  // namespace paddle_ops::runner

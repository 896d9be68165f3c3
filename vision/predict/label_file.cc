#include "paddle_ops/vision/predict/label_file.h"

#include <charconv>
#include <optional>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/vision/description/text_file.h"

namespace paddle_ops::vision {
namespace {

using Names = std::vector<std::string>;

// Names such as "10 yuan" start with a number too, so the numbers count as ids
// only if they are those from 0, once each.
std::optional<Names> ByIds(const Names& lines) {
  Names names(lines.size());
  for (const std::string& line : lines) {
    size_t id = 0;
    const auto [end, error] =
        std::from_chars(line.data(), line.data() + line.size(), id);
    const size_t digits = end - line.data();
    const size_t name = line.find_first_not_of(" \t", digits);
    if (error != std::errc() || name == digits || name == line.npos ||
        id >= names.size() || !names[id].empty())
      return std::nullopt;
    names[id] = line.substr(name);
  }
  return names;
}

}  // namespace

Names ReadLabels(const std::filesystem::path& file) {
  Names lines = ReadLines(file);
  for (std::string& line : lines)
    for (size_t at = line.find(kNoBreakSpace); at != line.npos;
         at = line.find(kNoBreakSpace, at))
      line.replace(at, sizeof kNoBreakSpace - 1, " ");
  std::erase(lines, "");
  std::erase(lines, " ");
  if (lines.empty())
    Fail(ErrorCode::kBadFile, "'", file.string(), "' has no labels");
  return ByIds(lines).value_or(lines);
}

}  // namespace paddle_ops::vision

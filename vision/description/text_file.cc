#include "paddle_ops/vision/description/text_file.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <string_view>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/marked_text.h"
#include "paddle_ops/vision/codecs/source.h"

namespace paddle_ops::vision {
namespace {

constexpr uint64_t kMostBytes = 16 << 20;

}  // namespace

std::string ReadText(const std::filesystem::path& file) {
  try {
    const std::unique_ptr<Source> source = Source::Open(file);
    if (source->size() > kMostBytes)
      Fail(ErrorCode::kResourceExhausted, "it is past the limit of 16 MiB");
    std::string text = source->All();
    DecodeMarkedText(text);
    const auto bad = std::min(utf8::find_invalid(text.begin(), text.end()),
                              std::ranges::find(text, '\0'));
    if (bad != text.end())
      Fail(ErrorCode::kBadFile, "line ",
           1 + std::count(text.begin(), bad, '\n'),
           *bad == '\0' ? " has a NUL byte" : " is not UTF-8",
           "; save the file as UTF-8");
    return text;
  } catch (const Error& error) {
    Fail(error.code(), "'", file.string(), "': ", error.what());
  }
}

std::vector<std::string> ReadLines(const std::filesystem::path& file) {
  const std::string text = ReadText(file);
  std::vector<std::string> lines;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
    const size_t start = line.find_first_not_of(" \t");
    if (start == std::string_view::npos) {
      lines.emplace_back(line.empty() ? "" : " ");
    } else {
      lines.emplace_back(line, start, line.find_last_not_of(" \t") + 1 - start);
    }
  }
  return lines;
}

std::string Lowered(std::string text) {
  for (char& c : text)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  return text;
}

}  // namespace paddle_ops::vision

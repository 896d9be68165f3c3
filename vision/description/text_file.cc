#include "paddle_ops/vision/description/text_file.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cstring>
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
    const std::string_view kept = Trimmed(line);
    lines.emplace_back(kept.empty() && !line.empty() ? " " : kept);
  }
  return lines;
}

void ForEachLine(const std::filesystem::path& file,
                 FunctionRef<void(int64_t, std::string_view)> visit) {
  const auto naming_the_file = [&](const auto& work) {
    try {
      return work();
    } catch (const Error& error) {
      Fail(error.code(), "'", file.string(), "': ", error.what());
    }
  };
  const auto source = naming_the_file([&] { return Source::Open(file); });
  std::string mark = source->Head(2);
  if (mark != "\xFF\xFE" && mark != "\xFE\xFF") mark.clear();
  const size_t unit = mark.empty() ? 1 : 2;
  const size_t low = mark.starts_with('\xFE') ? 1 : 0;

  // With the file's mark before it, each line is decoded as a file would be.
  std::string line = mark;
  int64_t number = 0;
  const auto end_line = [&] {
    naming_the_file([&] { DecodeMarkedText(line); });
    visit(++number, line);
    line = mark;
  };
  std::string block(1 << 16, '\0');
  char previous = '\0';
  for (uint64_t offset = mark.size(); offset < source->size();
       offset += block.size()) {
    const std::string_view bytes(
        block.data(), source->Read(offset, block.data(), block.size()));
    for (size_t at = 0; at < bytes.size(); at += unit) {
      const std::string_view code = bytes.substr(at, unit);
      const bool is_byte =
          unit == 1 || (code.size() == 2 && code[1 - low] == '\0');
      const char c = is_byte ? code[low] : '\0';
      if (c != '\r' && c != '\n') {
        line += code;
      } else if (c == '\r' || previous != '\r') {
        end_line();
      }
      previous = c;
    }
    if (line.size() > kMostBytes)
      Fail(ErrorCode::kBadFile, "'", file.string(), "': line ", number + 1,
           " is past the limit of 16 MiB");
  }
  if (line != mark) end_line();
}

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

bool IsNaturallyBefore(const std::string& a, const std::string& b) {
  return strverscmp(a.c_str(), b.c_str()) < 0;
}

std::string Lowered(std::string text) {
  for (char& c : text)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  return text;
}

}  // namespace paddle_ops::vision

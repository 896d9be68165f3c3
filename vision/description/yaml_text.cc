#include "paddle_ops/vision/description/yaml_text.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "paddle_ops/vision/text/code_points.h"

namespace paddle_ops::vision {
namespace {

// An alias may stand for a node that holds it, or double a file many times.
constexpr int kDeepest = 64;
constexpr size_t kMostBytes = 16 << 20;

// YAML forbids these in a file, or takes them for line ends.
bool NeedsEscape(char32_t c) {
  return c < ' ' || (c >= 0x7F && c <= 0x9F) || c == 0x2028 || c == 0x2029 ||
         c == 0xFEFF || c == 0xFFFE || c == 0xFFFF;
}

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char32_t c : CodePoints(text)) {
    if (NeedsEscape(c)) {
      char escape[16];
      std::snprintf(escape, sizeof escape, "\\u%04X", static_cast<unsigned>(c));
      quoted += escape;
      continue;
    }
    if (c == '"' || c == '\\') quoted += '\\';
    utf8::unchecked::append(c, std::back_inserter(quoted));
  }
  return quoted + '"';
}

std::string Key(const std::string& key) {
  const bool is_a_word = !key.empty() && std::ranges::all_of(key, [](char c) {
    return c == '_' || (c >= '0' && c <= '9') ||
           ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  });
  return (is_a_word ? key : Quoted(key)) + ':';
}

std::string Indent(int depth) { return std::string(size_t{2} * depth, ' '); }

}  // namespace

std::string YamlValue(const Yaml& node, int depth) {
  if (!node.is_map() && !node.is_list()) {
    const std::string text = node.Text();
    if (!node.is_plain() || text.find('\n') != text.npos)
      return StrCat(" ", Quoted(text), "\n");
    return StrCat(" ", text.empty() ? "null" : text, "\n");
  }
  std::string lines;
  const auto add = [&](const std::string& start, const Yaml& child) {
    if (depth > kDeepest || lines.size() > kMostBytes)
      node.Refuse(ErrorCode::kResourceExhausted, "its aliases are too many");
    std::string value = YamlValue(child, depth + 1);
    // An item's own first entry stands on the line of its dash.
    if (start == "-" && value.starts_with('\n'))
      value.erase(0, Indent(depth + 1).size());
    lines += StrCat(Indent(depth), start, value);
  };
  if (node.is_list()) {
    for (const Yaml& item : node.Items()) add("-", item);
    return lines.empty() ? " []\n" : '\n' + lines;
  }
  for (const auto& [key, value] : node.Entries()) add(Key(key), value);
  return lines.empty() ? " {}\n" : '\n' + lines;
}

std::string YamlValue(const std::vector<std::string>& texts, int depth) {
  std::string lines = texts.empty() ? " []\n" : "\n";
  for (const std::string& text : texts)
    lines += StrCat(Indent(depth), "- ", Quoted(text), "\n");
  return lines;
}

std::string OtherEntries(const Yaml& description) {
  std::string lines;
  for (const auto& [key, value] : description.Entries())
    if (key != "PreProcess" && key != "PostProcess")
      lines += Key(key) + YamlValue(value, 1);
  return lines;
}

}  // namespace paddle_ops::vision

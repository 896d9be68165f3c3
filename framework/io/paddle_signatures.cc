#include "paddle_ops/framework/io/paddle_signatures.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace paddle_ops {
namespace {

// Rows ascend by type. A signature is `type inputs > outputs | attributes`.
// After a name, `*` marks a list, `?` what may be absent and `$` an attribute
// that may be a tensor. An attribute goes on with `:`, the number of its type,
// and any `=default`.
struct Row {
  const char* releases;
  const char* signature;
};
constexpr Row kRows[] = {
#include "paddle_ops/framework/io/paddle_signatures.inc"
};

// Removes and returns the text before the separator, which it also removes.
std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

bool TakeMark(std::string_view& name, char mark) {
  if (!name.ends_with(mark)) return false;
  name.remove_suffix(1);
  return true;
}

template <class T>
T ParseAs(std::string_view text) {
  T value{};
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

Attribute ParseDefault(AttrType type, std::string_view text) {
  using enum AttrType;
  if (type == kString) return std::string(text);
  Attribute value;
  value.type = type;
  while (!text.empty()) {
    const std::string_view item = TakeUntil(text, ',');
    if (type == kStrings) {
      value.strings.emplace_back(item);
    } else if (type == kFloat || type == kFloats) {
      value.reals.push_back(ParseAs<float>(item));
    } else if (type == kDouble || type == kDoubles) {
      value.reals.push_back(ParseAs<double>(item));
    } else {
      value.ints.push_back(ParseAs<int64_t>(item));
    }
  }
  return value;
}

PaddleSignature::Attr ParseAttr(std::string_view word) {
  PaddleSignature::Attr attr{.name = TakeUntil(word, ':')};
  attr.optional = TakeMark(attr.name, '?');
  attr.takes_tensor = TakeMark(attr.name, '$');
  const bool has_default = word.find('=') != std::string_view::npos;
  const int type = ParseAs<int>(TakeUntil(word, '='));
  if (type > static_cast<int>(AttrType::kDouble)) {
    attr.optional = has_default;
    return attr;
  }
  attr.type = static_cast<AttrType>(type);
  if (has_default) attr.fallback = ParseDefault(*attr.type, word);
  return attr;
}

template <class Item>
const Item* Named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

// Reads slots up to the word `end`, and keeps those that are new.
void AddSlots(std::string_view& text, std::string_view end,
              std::vector<PaddleSignature::Slot>& slots) {
  for (std::string_view word = TakeUntil(text, ' '); word != end;
       word = TakeUntil(text, ' ')) {
    const bool optional = TakeMark(word, '?');
    const bool is_list = TakeMark(word, '*');
    if (Named(slots, word) == nullptr)
      slots.push_back({word, is_list, optional});
  }
}

}  // namespace

const PaddleSignature::Slot* PaddleSignature::FindInput(
    std::string_view name) const {
  return Named(inputs, name);
}

const PaddleSignature::Slot* PaddleSignature::FindOutput(
    std::string_view name) const {
  return Named(outputs, name);
}

const PaddleSignature::Attr* PaddleSignature::FindAttr(
    std::string_view name) const {
  return Named(attrs, name);
}

std::optional<PaddleSignature> FindPaddleSignature(std::string_view type,
                                                   std::string_view release) {
  const auto type_of = [](const Row& row) {
    std::string_view text = row.signature;
    return TakeUntil(text, ' ');
  };
  std::optional<PaddleSignature> signature;
  for (const Row* row = std::ranges::lower_bound(kRows, type, {}, type_of);
       row != std::end(kRows) && type_of(*row) == type; ++row) {
    if (std::string_view(row->releases).find(release) == std::string_view::npos)
      continue;
    if (!signature) signature.emplace();
    std::string_view text = row->signature;
    TakeUntil(text, ' ');
    AddSlots(text, ">", signature->inputs);
    AddSlots(text, "|", signature->outputs);
    while (!text.empty()) {
      PaddleSignature::Attr attr = ParseAttr(TakeUntil(text, ' '));
      if (signature->FindAttr(attr.name) == nullptr)
        signature->attrs.push_back(std::move(attr));
    }
  }
  return signature;
}

}  // namespace paddle_ops

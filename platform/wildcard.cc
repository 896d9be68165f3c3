#include "paddle_ops/platform/wildcard.h"

#include <cstddef>
#include <utility>

namespace paddle_ops {

namespace {

constexpr size_t kNone = std::string_view::npos;

// The members are pairs of a first and a last byte.
constexpr std::pair<std::string_view, std::string_view> kClasses[] = {
    {"[:alnum:]", "09AZaz"},   {"[:alpha:]", "AZaz"},
    {"[:blank:]", "\t\t  "},   {"[:cntrl:]", "\x01\x1f\x7f\x7f"},
    {"[:digit:]", "09"},       {"[:graph:]", "!~"},
    {"[:lower:]", "az"},       {"[:print:]", " ~"},
    {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "\t\r  "},
    {"[:upper:]", "AZ"},       {"[:xdigit:]", "09AFaf"}};

// Removes one byte, with any backslash before it.
unsigned char TakeByte(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  const unsigned char byte = pattern[0];
  pattern.remove_prefix(1);
  return byte;
}

// Removes one class, range or byte of a set, and tells whether it has `byte`.
bool TakeMember(std::string_view& set, unsigned char byte) {
  for (const auto& [name, ranges] : kClasses) {
    if (!set.starts_with(name)) continue;
    set.remove_prefix(name.size());
    for (size_t i = 0; i < ranges.size(); i += 2) {
      if (ranges[i] <= byte && byte <= ranges[i + 1]) return true;
    }
    return false;
  }
  const unsigned char first = TakeByte(set);
  if (set.size() < 2 || set[0] != '-' || set[1] == ']') return byte == first;
  set.remove_prefix(1);
  const unsigned char last = TakeByte(set);
  return first <= byte && byte <= last;
}

// Removes what stands for one byte, and tells whether `byte` fits it.
bool TakeElement(std::string_view& pattern, unsigned char byte) {
  if (pattern[0] == '[') {
    std::string_view set = pattern.substr(1);
    const bool is_negated = set.starts_with('!') || set.starts_with('^');
    if (is_negated) set.remove_prefix(1);
    bool is_member = false;
    // The first member may be a bracket. A set that never closes is plain text.
    while (!set.empty()) {
      is_member |= TakeMember(set, byte);
      if (!set.starts_with(']')) continue;
      pattern = set.substr(1);
      return is_member != is_negated;
    }
  }
  const bool is_any = pattern[0] == '?';
  return TakeByte(pattern) == byte || is_any;
}

}  // namespace

bool MatchesWildcard(std::string_view pattern, std::string_view text) {
  // On a mismatch only the latest star needs to take one more byte.
  std::string_view after_star;
  size_t star_end = kNone;
  for (size_t at = 0; at < text.size();) {
    if (pattern.starts_with('*')) {
      after_star = pattern = pattern.substr(1);
      star_end = at;
    } else if (!pattern.empty() && TakeElement(pattern, text[at])) {
      ++at;
    } else if (star_end != kNone) {
      pattern = after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == kNone;
}

}  // namespace paddle_ops

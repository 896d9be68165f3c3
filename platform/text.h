// Builds messages from strings, numbers, paths, lists and any type with an
// AppendText(std::string&, const T&) overload. Independent of the locale.

#ifndef PADDLE_OPS_PLATFORM_TEXT_H_
#define PADDLE_OPS_PLATFORM_TEXT_H_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {
namespace internal {

PADDLE_OPS_API void AppendNumber(std::string& text, int64_t value);
PADDLE_OPS_API void AppendNumber(std::string& text, uint64_t value);
PADDLE_OPS_API void AppendNumber(std::string& text, float value);
PADDLE_OPS_API void AppendNumber(std::string& text, double value);

template <class T>
void Append(std::string& text, const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    text += value ? "true" : "false";
  } else if constexpr (std::is_same_v<T, char> ||
                       std::is_convertible_v<const T&, std::string_view>) {
    text += value;
  } else if constexpr (std::is_floating_point_v<T>) {
    AppendNumber(text, value);
  } else if constexpr (std::is_unsigned_v<T>) {
    AppendNumber(text, static_cast<uint64_t>(value));
  } else if constexpr (std::is_integral_v<T>) {
    AppendNumber(text, static_cast<int64_t>(value));
  } else if constexpr (requires { value.u8string(); }) {
    const auto path = value.u8string();
    text.append(path.begin(), path.end());
  } else if constexpr (requires { value.begin(); }) {
    text += '[';
    const char* separator = "";
    for (const auto& item : value) {
      text += separator;
      Append(text, item);
      separator = ", ";
    }
    text += ']';
  } else {
    AppendText(text, value);
  }
}

// A borrowed, type-erased argument. It keeps formatting out of the callers.
class TextPiece {
 public:
  template <class T>
  explicit TextPiece(const T& value) : value_(&value), append_(&AppendAs<T>) {}
  explicit TextPiece(const char* value) : value_(value), append_(nullptr) {}

  void AppendTo(std::string& text) const {
    if (append_ != nullptr) {
      append_(text, value_);
    } else {
      text += static_cast<const char*>(value_);
    }
  }

 private:
  template <class T>
  static void AppendAs(std::string& text, const void* value) {
    Append(text, *static_cast<const T*>(value));
  }

  const void* value_;
  void (*append_)(std::string&, const void*);
};

PADDLE_OPS_API std::string Concatenate(std::initializer_list<TextPiece> pieces);

}  // namespace internal

// StrCat("shape ", std::vector{2, 3}) is "shape [2, 3]".
template <class... Args>
std::string StrCat(const Args&... args) {
  return internal::Concatenate({internal::TextPiece(args)...});
}

template <class Range>
std::string StrJoin(const Range& items, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += before;
    internal::Append(text, item);
    before = separator;
  }
  return text;
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_TEXT_H_

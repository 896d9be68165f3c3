#include "paddle_ops/platform/text.h"

#include <array>
#include <charconv>

namespace paddle_ops::internal {
namespace {

template <class T>
void AppendShortest(std::string& text, T value) {
  std::array<char, 32> buffer{};
  text.append(
      buffer.data(),
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr);
}

}  // namespace

void AppendNumber(std::string& text, int64_t value) {
  AppendShortest(text, value);
}
void AppendNumber(std::string& text, uint64_t value) {
  AppendShortest(text, value);
}
void AppendNumber(std::string& text, float value) {
  AppendShortest(text, value);
}
void AppendNumber(std::string& text, double value) {
  AppendShortest(text, value);
}

std::string Concatenate(std::initializer_list<TextPiece> pieces) {
  std::string text;
  for (const TextPiece& piece : pieces) piece.AppendTo(text);
  return text;
}

}  // namespace paddle_ops::internal

#include "paddle_ops/vision/text/ctc.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <string_view>
#include <utility>

namespace paddle_ops::vision {
namespace {

struct Symbol {
  std::string_view text;
  float position;
};

char32_t FirstOf(const Symbol& symbol) {
  return utf8::unchecked::peek_next(symbol.text.begin());
}

bool IsArabicDigit(char32_t c) {
  return (c >= 0x660 && c <= 0x669) || (c >= 0x6F0 && c <= 0x6F9);
}

// These are the blocks of Hebrew and Arabic, and their presentation forms.
bool RunsLeftwards(const Symbol& symbol) {
  const char32_t c = FirstOf(symbol);
  return (c >= 0x590 && c <= 0x8FF && !IsArabicDigit(c)) ||
         (c >= 0xFB1D && c <= 0xFDFF) || (c >= 0xFE70 && c <= 0xFEFC);
}

bool RunsRightwards(const Symbol& symbol) {
  const char32_t c = FirstOf(symbol);
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
         IsArabicDigit(c);
}

// The frames run from left to right, whatever the script. Latin words and
// numbers within such a script keep their order.
void ToLogicalOrder(std::vector<Symbol>& symbols) {
  if (std::ranges::none_of(symbols, RunsLeftwards)) return;
  std::ranges::reverse(symbols);
  for (auto first = symbols.begin();
       (first = std::find_if(first, symbols.end(), RunsRightwards)) !=
       symbols.end();) {
    auto end = std::find_if(first, symbols.end(), RunsLeftwards);
    while (!RunsRightwards(end[-1])) --end;
    std::reverse(first, end);
    first = end;
  }
}

}  // namespace

Frame Likeliest(std::span<const float> probabilities, float position) {
  // The classes are thousands, and this form of the maximum is vectorised.
  constexpr size_t kLanes = 16;
  float maxima[kLanes] = {};
  size_t i = 0;
  for (; i + kLanes <= probabilities.size(); i += kLanes)
    for (size_t lane = 0; lane < kLanes; ++lane)
      maxima[lane] = maxima[lane] > probabilities[i + lane]
                         ? maxima[lane]
                         : probabilities[i + lane];
  float most = *std::ranges::max_element(maxima);
  for (; i < probabilities.size(); ++i) most = std::max(most, probabilities[i]);
  const auto best = std::ranges::find(probabilities, most);
  if (best == probabilities.end()) return {.position = position};
  return {best - probabilities.begin(), most, position};
}

TextLine DecodeCtc(std::span<const Frame> frames,
                   const std::vector<std::string>& classes) {
  TextLine line;
  std::vector<Symbol> symbols;
  int64_t previous = 0;
  for (const Frame& frame : frames) {
    if (std::exchange(previous, frame.best) == frame.best || frame.best == 0)
      continue;
    symbols.push_back({classes[frame.best], frame.position});
    line.score += (frame.probability - line.score) / symbols.size();
  }
  if (symbols.empty()) return line;
  const float half_width = 0.5F / symbols.size();
  ToLogicalOrder(symbols);

  std::string spaces;
  for (const Symbol& symbol : symbols) {
    if (symbol.text == " ") {
      spaces += ' ';
      continue;
    }
    if (line.words.empty() || !spaces.empty()) {
      if (!line.words.empty()) line.text += spaces;
      line.words.push_back({.begin = 1, .end = 0});
      spaces.clear();
    }
    line.text += symbol.text;
    Word& word = line.words.back();
    word.text += symbol.text;
    word.begin = std::clamp(symbol.position - half_width, 0.0F, word.begin);
    word.end = std::clamp(symbol.position + half_width, word.end, 1.0F);
  }
  return line;
}

}  // namespace paddle_ops::vision

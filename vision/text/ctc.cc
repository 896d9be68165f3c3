#include "paddle_ops/vision/text/ctc.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cstdio>
#include <string_view>
#include <utility>

namespace paddle_ops::vision {
namespace {

constexpr float kCertain = 0.99F;

struct Symbol {
  std::string_view text;
  float position = 0;
  // The highest probability in any of its frames.
  float peak = 0;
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

// The number tells characters apart that look the same, or like nothing.
std::string NameOf(char32_t c, std::string_view text) {
  char digits[16];
  std::snprintf(digits, sizeof digits, "U+%04X", static_cast<unsigned>(c));
  const std::string number = digits;
  if (c < ' ' || (c >= 0x7F && c <= 0x9F)) return "the control code " + number;
  if (c >= 0x300 && c <= 0x36F)
    return StrCat("the loose accent ", number,
                  " (Unicode's form NFC joins it to its letter)");
  return StrCat("'", text, "' (", number, ")");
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
    const bool repeats = std::exchange(previous, frame.best) == frame.best;
    if (frame.best == 0) continue;
    if (!repeats) {
      symbols.push_back({classes[frame.best], frame.position});
      line.score += (frame.probability - line.score) / symbols.size();
    }
    symbols.back().peak = std::max(symbols.back().peak, frame.probability);
  }
  if (symbols.empty()) return line;
  line.is_certain =
      std::ranges::min(symbols, {}, &Symbol::peak).peak >= kCertain;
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

CtcEncoder::CtcEncoder(const std::vector<std::string>& classes) {
  // Of equal symbols, PaddleOCR trains the last.
  for (int64_t id = 0; id < std::ssize(classes); ++id) {
    ids_[classes[id]] = id;
    longest_ = std::max(longest_, classes[id].size());
  }
}

int64_t CtcEncoder::Find(std::string_view symbol) const {
  const auto found = ids_.find(symbol);
  return found != ids_.end() ? found->second : -1;
}

std::vector<int64_t> CtcEncoder::Encode(std::string_view text) const {
  std::vector<Symbol> symbols;
  std::vector<std::string> unknown;
  while (!text.empty()) {
    size_t length = std::min(longest_, text.size());
    while (length > 0 && Find(text.substr(0, length)) < 0) --length;
    if (length > 0) {
      symbols.push_back({text.substr(0, length)});
    } else {
      auto end = text.begin();
      const char32_t c = utf8::unchecked::next(end);
      length = end - text.begin();
      const std::string name = NameOf(c, text.substr(0, length));
      if (std::ranges::count(unknown, name) == 0) unknown.push_back(name);
    }
    text.remove_prefix(length);
  }
  Require(unknown.empty(), "the dictionary lacks ", StrJoin(unknown));
  // That reordering is its own inverse.
  ToLogicalOrder(symbols);
  std::vector<int64_t> ids;
  for (const Symbol& symbol : symbols) ids.push_back(Find(symbol.text));
  return ids;
}

int64_t FramesFor(std::span<const int64_t> classes) {
  int64_t frames = std::ssize(classes);
  for (size_t i = 1; i < classes.size(); ++i)
    if (classes[i] == classes[i - 1]) ++frames;
  return frames;
}

}  // namespace paddle_ops::vision

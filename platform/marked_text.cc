#include "paddle_ops/platform/marked_text.h"

#include <cstdint>
#include <utility>

#include "paddle_ops/platform/error.h"

namespace paddle_ops {

namespace {

void AppendUtf8(std::string& text, uint32_t code) {
  constexpr uint32_t kLeads[] = {0x00, 0xC0, 0xE0, 0xF0};
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>(kLeads[more] | code >> (6 * more));
  for (int i = more - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

[[noreturn]] void FailToDecode() {
  Fail(ErrorCode::kBadFile, "it cannot be read as UTF-16; save it as UTF-8");
}

}  // namespace

void DecodeMarkedText(std::string& text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF")) return;
  const size_t high_byte = text[0] == '\xFF' ? 1 : 0;
  size_t at = 2;
  const auto take_unit = [&]() -> uint32_t {
    if (at + 2 > text.size()) FailToDecode();
    const size_t unit = std::exchange(at, at + 2);
    return static_cast<uint8_t>(text[unit + high_byte]) << 8 |
           static_cast<uint8_t>(text[unit + 1 - high_byte]);
  };
  constexpr uint32_t kFirstHalves = 0xD800;
  constexpr uint32_t kSecondHalves = 0xDC00;
  constexpr uint32_t kHalves = 0x400;
  std::string utf8;
  while (at < text.size()) {
    uint32_t code = take_unit();
    if (code - kSecondHalves < kHalves) FailToDecode();
    if (code - kFirstHalves < kHalves) {
      const uint32_t second = take_unit() - kSecondHalves;
      if (second >= kHalves) FailToDecode();
      code = 0x10000 + (code - kFirstHalves) * kHalves + second;
    }
    AppendUtf8(utf8, code);
  }
  text = std::move(utf8);
}

}  // namespace paddle_ops

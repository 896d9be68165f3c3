#include "paddle_ops/platform/marked_text.h"

#include <cstdint>
#include <filesystem>
#include <system_error>

#include "paddle_ops/platform/error.h"

namespace paddle_ops {

void DecodeMarkedText(std::string& text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF")) return;
  constexpr char kRefusal[] = "it cannot be read as UTF-16; save it as UTF-8";
  if (text.size() % 2 != 0) Fail(ErrorCode::kBadFile, kRefusal);
  const size_t high = text[0] == '\xFF' ? 1 : 0;
  std::u16string units;
  for (size_t at = 2; at < text.size(); at += 2)
    units += static_cast<char16_t>(static_cast<uint8_t>(text[at + high]) << 8 |
                                   static_cast<uint8_t>(text[at + 1 - high]));
  try {
    // A path has the standard library's one converter that is not deprecated.
    const std::u8string utf8 = std::filesystem::path(units).u8string();
    text.assign(utf8.begin(), utf8.end());
  } catch (const std::system_error&) {
    Fail(ErrorCode::kBadFile, kRefusal);
  }
}

}  // namespace paddle_ops

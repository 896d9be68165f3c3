#include "paddle_ops/platform/marked_text.h"

#include <iconv.h>

#include <cstdint>

#include "paddle_ops/platform/error.h"

namespace paddle_ops {

void DecodeMarkedText(std::string& text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF")) return;
  std::string utf8(2 * text.size(), '\0');
  char* in = text.data();
  char* out = utf8.data();
  size_t in_left = text.size();
  size_t out_left = utf8.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left > 0)
    Fail(ErrorCode::kBadFile, "it cannot be read as UTF-16; save it as UTF-8");
  text.assign(utf8.data(), out);
}

}  // namespace paddle_ops

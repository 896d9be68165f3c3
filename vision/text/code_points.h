#ifndef PADDLE_OPS_VISION_TEXT_CODE_POINTS_H_
#define PADDLE_OPS_VISION_TEXT_CODE_POINTS_H_

#include <utf8cpp/utf8.h>

#include <iterator>
#include <string>
#include <string_view>

namespace paddle_ops::vision {

// Bytes that are not UTF-8 become U+FFFD.
inline std::u32string CodePoints(std::string_view text) {
  // Without a sentinel, a sequence that is cut short at the end would throw.
  const std::string ended = std::string(text) + ' ';
  std::string valid;
  utf8::replace_invalid(ended.begin(), ended.end(), std::back_inserter(valid));
  valid.pop_back();
  return utf8::utf8to32(valid);
}

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_CODE_POINTS_H_

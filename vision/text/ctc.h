// Between a text and the frames of a recogniser. Every function is thread-safe.

#ifndef PADDLE_OPS_VISION_TEXT_CTC_H_
#define PADDLE_OPS_VISION_TEXT_CTC_H_

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/vision/ocr.h"

namespace paddle_ops::vision {

// The likeliest class at one place along a line. Class 0 is the blank.
struct Frame {
  int64_t best = 0;
  float probability = 0;
  // The line runs from 0 to 1.
  float position = 0;
};

Frame Likeliest(std::span<const float> probabilities, float position);

// The line has no box. Scripts that run from right to left come in the order in
// which they are typed.
TextLine DecodeCtc(std::span<const Frame> frames,
                   const std::vector<std::string>& classes);

// The inverse of DecodeCtc(). It is immutable.
class CtcEncoder {
 public:
  explicit CtcEncoder(const std::vector<std::string>& classes);

  // The classes of a valid UTF-8 text, from left to right. Throws, naming them,
  // if it has characters that no class stands for.
  std::vector<int64_t> Encode(std::string_view text) const;
  // The class of a symbol, or -1.
  int64_t Find(std::string_view symbol) const;

 private:
  std::map<std::string, int64_t, std::less<>> ids_;
  size_t longest_ = 0;
};

// The fewest frames that can spell these classes: a blank parts equal ones.
int64_t FramesFor(std::span<const int64_t> classes);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_CTC_H_

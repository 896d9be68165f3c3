// Greedy decoding of what a recogniser gives. Every function is thread-safe.

#ifndef PADDLE_OPS_VISION_TEXT_CTC_H_
#define PADDLE_OPS_VISION_TEXT_CTC_H_

#include <cstdint>
#include <span>
#include <string>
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

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_CTC_H_

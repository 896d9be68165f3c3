#ifndef PADDLE_OPS_VISION_OUTPUT_PALETTE_H_
#define PADDLE_OPS_VISION_OUTPUT_PALETTE_H_

#include <cmath>

#include "paddle_ops/vision/codecs/encoders.h"

namespace paddle_ops::vision {

// Hues that are a golden angle apart tell neighbouring classes apart, and are
// dark enough for white text.
inline Color ColorOf(int id) {
  constexpr double kGoldenAngle = 2.399963;
  constexpr double kThirdOfATurn = 2.094395;
  Color color;
  for (int c = 0; c < 3; ++c)
    color[c] = static_cast<uint8_t>(
        105 + 100 * std::cos(4.2 + id * kGoldenAngle - c * kThirdOfATurn));
  return color;
}

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_OUTPUT_PALETTE_H_

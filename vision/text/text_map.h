#ifndef PADDLE_OPS_VISION_TEXT_TEXT_MAP_H_
#define PADDLE_OPS_VISION_TEXT_TEXT_MAP_H_

#include <cstdint>
#include <vector>

#include "paddle_ops/vision/image/geometry.h"

namespace paddle_ops::vision {

// What a detector of the DB kind gives: for each pixel, the probability that it
// lies in the core of a line, from 0 to 255.
struct TextMap {
  TextMap(int width, int height)
      : width(width),
        height(height),
        levels(static_cast<size_t>(width) * height) {}

  uint8_t* row(int y) { return &levels[static_cast<size_t>(width) * y]; }
  const uint8_t* row(int y) const {
    return &levels[static_cast<size_t>(width) * y];
  }

  int width;
  int height;
  std::vector<uint8_t> levels;
};

struct Core {
  // It passes through the centres of the outermost pixels.
  RotatedRect rect;
  // The mean probability in the rectangle.
  float score = 0;
};

// The connected regions whose probability is above the threshold. Thread-safe.
std::vector<Core> FindCores(const TextMap& map, float threshold);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_TEXT_MAP_H_

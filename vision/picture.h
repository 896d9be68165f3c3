#ifndef PADDLE_OPS_VISION_PICTURE_H_
#define PADDLE_OPS_VISION_PICTURE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::vision {

// Rows of red, green and blue bytes, upright, with no padding. It is a value.
struct Picture {
  Picture() = default;
  // Every pixel is black.
  Picture(int width, int height)
      : width(width), height(height), rgb(size_t{3} * width * height) {}

  uint8_t* row(int y) { return rgb.data() + size_t{3} * width * y; }
  const uint8_t* row(int y) const { return rgb.data() + size_t{3} * width * y; }

  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgb;
  // Pixels to the inch, or 0 if the file does not say.
  double dpi = 0;
};

// Throws unless it has pixels, and as many as its size says.
inline void CheckPicture(const Picture& picture) {
  Require(picture.width > 0 && picture.height > 0 &&
              picture.rgb.size() == size_t{3} * picture.width * picture.height,
          "a picture of ", picture.width, "x", picture.height,
          " pixels cannot have ", picture.rgb.size(), " bytes");
}

// In pixels, from the top left corner of the top left pixel.
struct Point {
  float x = 0;
  float y = 0;
};

// Clockwise from the top left corner of what it holds, as that is read.
using Quad = std::array<Point, 4>;

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_PICTURE_H_

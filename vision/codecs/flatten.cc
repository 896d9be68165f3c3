#include <algorithm>

#include "paddle_ops/vision/codecs/decoder.h"

namespace paddle_ops::vision {
namespace {

// Light text on a transparent ground would vanish on white.
int GroundOf(const uint8_t* rgba, size_t pixels, bool is_premultiplied) {
  size_t visible = 0;
  size_t dark = 0;
  for (size_t i = 0; i < pixels; ++i, rgba += 4) {
    if (rgba[3] < 128) continue;
    ++visible;
    const int white = is_premultiplied ? rgba[3] : 255;
    dark += rgba[0] + 2 * rgba[1] + rgba[2] < 3 * white ? 1 : 0;
  }
  if (1000 * dark < visible) return 0;
  // A white page with transparent corners is its own ground.
  const bool has_light_marks = 2 * visible < pixels && 4 * dark < 3 * visible;
  return has_light_marks ? 128 : 255;
}

}  // namespace

Picture Flatten(const uint8_t* rgba, int width, int height,
                bool is_premultiplied) {
  Picture picture(width, height);
  const size_t pixels = picture.rgb.size() / 3;
  const int ground = GroundOf(rgba, pixels, is_premultiplied);
  uint8_t* to = picture.rgb.data();
  for (size_t i = 0; i < pixels; ++i, rgba += 4, to += 3) {
    const int weight = is_premultiplied ? 255 : rgba[3];
    const int behind = ground * (255 - rgba[3]) + 127;
    for (int c = 0; c < 3; ++c)
      to[c] = std::min(255, (rgba[c] * weight + behind) / 255);
  }
  return picture;
}

}  // namespace paddle_ops::vision

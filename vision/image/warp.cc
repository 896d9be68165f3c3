#include "paddle_ops/vision/image/warp.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace paddle_ops::vision {
namespace {

constexpr int kMostSamples = 4;

// Adds the colour at a point, where pixels have whole coordinates.
void AddLinear(const Picture& picture, Point at, float* sums) {
  const float x = std::clamp(at.x, 0.0F, picture.width - 1.0F);
  const float y = std::clamp(at.y, 0.0F, picture.height - 1.0F);
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const int right = left + 1 < picture.width ? 3 : 0;
  const uint8_t* above = picture.row(top) + 3 * left;
  const uint8_t* below =
      picture.row(std::min(top + 1, picture.height - 1)) + 3 * left;
  for (int c = 0; c < 3; ++c) {
    const float upper = above[c] + (x - left) * (above[right + c] - above[c]);
    const float lower = below[c] + (x - left) * (below[right + c] - below[c]);
    sums[c] += upper + (y - top) * (lower - upper);
  }
}

}  // namespace

Picture Warp(const Picture& picture, const RotatedRect& rect, int width,
             int height) {
  // Where it shrinks, a pixel is the mean of a square of samples.
  const int samples = std::clamp(
      static_cast<int>(std::lround(rect.height / height)), 1, kMostSamples);
  const Point across = rect.length / (width * samples) * rect.direction;
  const Point down =
      rect.height / (height * samples) * Clockwise(rect.direction);
  const Point origin =
      rect.Corners()[0] + 0.5F * (across + down) - Point{0.5F, 0.5F};
  const float share = 1.0F / (samples * samples);
  Picture warped(width, height);
  uint8_t* to = warped.rgb.data();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      float sums[3] = {};
      for (int j = y * samples; j < (y + 1) * samples; ++j)
        for (int i = x * samples; i < (x + 1) * samples; ++i)
          AddLinear(picture, origin + i * across + j * down, sums);
      for (const float sum : sums)
        *to++ = static_cast<uint8_t>(std::lrint(sum * share));
    }
  }
  return warped;
}

}  // namespace paddle_ops::vision

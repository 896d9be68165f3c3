#include "paddle_ops/vision/text/crop.h"

#include <algorithm>
#include <cmath>

namespace paddle_ops::vision {
namespace {

// These are for each side, in heights of the line.
constexpr float kLeastMargin = 0.05F;
constexpr float kMostMargin = 0.2F;
constexpr float kShortLine = 2;
// A line with no room is narrowed to this share, or it would take longer.
constexpr float kWidest = 0.8F;

// Half of the extent of a rectangle along an axis.
float Reach(const RotatedRect& rect, Point axis) {
  return (rect.length * std::abs(Dot(rect.direction, axis)) +
          rect.height * std::abs(Dot(Clockwise(rect.direction), axis))) /
         2;
}

}  // namespace

Crop WithMargins(const RotatedRect& line, std::span<const RotatedRect> lines) {
  // With margins, a lone 0 would look like a degree sign.
  if (line.length < kShortLine * line.height) return Crop(line);
  const Point down = Clockwise(line.direction);
  float room = kMostMargin * line.height;
  for (const RotatedRect& other : lines) {
    const Point offset = other.centre - line.centre;
    const float distance = std::abs(Dot(offset, down));
    const bool is_beside = distance < line.height / 2 ||
                           std::abs(Dot(offset, line.direction)) >
                               line.length / 2 + Reach(other, line.direction);
    if (!is_beside)
      room = std::min(room, distance - line.height / 2 - Reach(other, down));
  }
  RotatedRect taller = line;
  taller.height += 2 * std::max(room, kLeastMargin * line.height);
  Crop crop(taller);
  crop.aspect = std::min(crop.aspect, kWidest * line.length / line.height);
  return crop;
}

}  // namespace paddle_ops::vision

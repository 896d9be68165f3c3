// Vectors and rectangles in the plane of a picture, where y points down.

#ifndef PADDLE_OPS_VISION_IMAGE_GEOMETRY_H_
#define PADDLE_OPS_VISION_IMAGE_GEOMETRY_H_

#include <cmath>
#include <vector>

#include "paddle_ops/vision/picture.h"

namespace paddle_ops::vision {

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(float factor, Point a) {
  return {factor * a.x, factor * a.y};
}
inline float Dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
inline float Length(Point a) { return std::sqrt(Dot(a, a)); }
// A quarter of a turn: from the direction of a line to that of the next line.
inline Point Clockwise(Point a) { return {-a.y, a.x}; }

// The smallest upright rectangle around some points.
struct Bounds {
  explicit Bounds(const Quad& corners);

  Point low;
  Point high;
};

// A rectangle at any angle.
struct RotatedRect {
  Quad Corners() const;
  bool Contains(Point point, float margin = 0) const {
    const Point offset = point - centre;
    return std::abs(Dot(offset, direction)) <= length / 2 + margin &&
           std::abs(Dot(offset, Clockwise(direction))) <= height / 2 + margin;
  }
  // These are the same rectangle, with another side for its top.
  RotatedRect QuarterTurned() const {
    return {centre, Clockwise(direction), height, length};
  }
  RotatedRect HalfTurned() const {
    return {centre, -1 * direction, length, height};
  }

  Point centre;
  // It has length 1, and points along the top side.
  Point direction{1, 0};
  float length = 0;
  float height = 0;
};

// The rectangle that a picture fills.
inline RotatedRect WholeOf(const Picture& picture) {
  const Point size = {static_cast<float>(picture.width),
                      static_cast<float>(picture.height)};
  return {0.5F * size, {1, 0}, size.x, size.y};
}

// The rectangle of least area around the points, which are not empty. It is at
// least as long as it is high.
RotatedRect SmallestRect(std::vector<Point> points);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_IMAGE_GEOMETRY_H_

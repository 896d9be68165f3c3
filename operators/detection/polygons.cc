// A polygon is a signed sum of the triangles that fan out from its first
// corner, convex or not. So the area that two share is a signed sum over pairs
// of triangles.

#include "paddle_ops/operators/detection/polygons.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace paddle_ops {
namespace {

struct Point {
  double x = 0;
  double y = 0;
};
using Triangle = std::array<Point, 3>;

// It is positive if the three turn left.
double SignedArea(const Point& a, const Point& b, const Point& c) {
  return ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2;
}

// It has the product of their signs.
double SharedArea(const Triangle& subject, const Triangle& window) {
  const double turn = SignedArea(window[0], window[1], window[2]);
  if (turn == 0) return 0;
  const double sign = turn > 0 ? 1 : -1;
  // With rounding, each of the three cuts may double the corners.
  std::array<Point, 24> shape = {subject[0], subject[1], subject[2]};
  size_t count = 3;
  for (size_t edge = 0; edge < 3; ++edge) {
    const auto inside = [&](const Point& point) {
      return sign * SignedArea(window[edge], window[(edge + 1) % 3], point);
    };
    std::array<Point, 24> cut;
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
      const Point& from = shape[i];
      const Point& to = shape[(i + 1) % count];
      if (inside(from) >= 0) cut[kept++] = from;
      if ((inside(from) >= 0) == (inside(to) >= 0)) continue;
      const double share = inside(from) / (inside(from) - inside(to));
      cut[kept++] = {from.x + share * (to.x - from.x),
                     from.y + share * (to.y - from.y)};
    }
    shape = cut;
    count = kept;
  }
  double area = 0;
  for (size_t i = 2; i < count; ++i)
    area += SignedArea(shape[0], shape[i - 1], shape[i]);
  return sign * area;
}

// The sum of measure(triangle) over the fan.
template <class T, class Measure>
double SumOverFan(std::span<const T> corners, const Measure& measure) {
  double sum = 0;
  for (size_t i = 4; i < corners.size(); i += 2)
    sum += measure(Triangle{{{corners[0], corners[1]},
                             {corners[i - 2], corners[i - 1]},
                             {corners[i], corners[i + 1]}}});
  return sum;
}

}  // namespace

template <class T>
BoxOf<T> PolygonBounds(std::span<const T> corners) {
  BoxOf<T> box{corners[0], corners[1], corners[0], corners[1]};
  for (size_t i = 2; i < corners.size(); i += 2)
    box = {std::min(box.left, corners[i]), std::min(box.top, corners[i + 1]),
           std::max(box.right, corners[i]),
           std::max(box.bottom, corners[i + 1])};
  return box;
}

template <class T>
T PolygonOverlap(std::span<const T> a, std::span<const T> b) {
  const auto area = [](const Triangle& t) {
    return SignedArea(t[0], t[1], t[2]);
  };
  const double shared = std::abs(SumOverFan(a, [&](const Triangle& subject) {
    return SumOverFan(
        b, [&](const Triangle& window) { return SharedArea(subject, window); });
  }));
  const double both =
      std::abs(SumOverFan(a, area)) + std::abs(SumOverFan(b, area));
  return shared > 0 ? static_cast<T>(shared / (both - shared)) : 0;
}

template BoxOf<float> PolygonBounds(std::span<const float>);
template BoxOf<double> PolygonBounds(std::span<const double>);
template float PolygonOverlap(std::span<const float>, std::span<const float>);
template double PolygonOverlap(std::span<const double>,
                               std::span<const double>);

}  // namespace paddle_ops

#include "paddle_ops/vision/image/geometry.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace paddle_ops::vision {
namespace {

// This is the monotone chain. The first point comes again at the end.
std::vector<Point> ConvexHull(std::vector<Point> points) {
  std::ranges::sort(points, [](Point a, Point b) {
    return std::tie(a.x, a.y) < std::tie(b.x, b.y);
  });
  std::vector<Point> hull;
  for (int side = 0; side < 2; ++side) {
    const size_t start = hull.size();
    for (const Point point : points) {
      while (hull.size() >= start + 2 &&
             Dot(Clockwise(hull.back() - hull[hull.size() - 2]),
                 point - hull.back()) <= 0)
        hull.pop_back();
      hull.push_back(point);
    }
    std::ranges::reverse(points);
  }
  return hull;
}

}  // namespace

Bounds::Bounds(const Quad& corners) : low(corners[0]), high(corners[0]) {
  for (const Point corner : corners) {
    low = {std::min(low.x, corner.x), std::min(low.y, corner.y)};
    high = {std::max(high.x, corner.x), std::max(high.y, corner.y)};
  }
}

Quad RotatedRect::Corners() const {
  const Point along = length / 2 * direction;
  const Point down = height / 2 * Clockwise(direction);
  return {centre - along - down, centre + along - down, centre + along + down,
          centre - along + down};
}

RotatedRect SmallestRect(std::vector<Point> points) {
  const std::vector<Point> hull = ConvexHull(std::move(points));
  RotatedRect best{hull[0]};
  float least_area = std::numeric_limits<float>::infinity();
  // One side of that rectangle lies on an edge of the hull.
  for (size_t i = 1; i < hull.size(); ++i) {
    const Point edge = hull[i] - hull[i - 1];
    if (Length(edge) == 0) continue;
    const Point along = 1 / Length(edge) * edge;
    float start = 0;
    float end = 0;
    float height = 0;
    for (const Point point : hull) {
      start = std::min(start, Dot(point - hull[i], along));
      end = std::max(end, Dot(point - hull[i], along));
      height = std::max(height, Dot(point - hull[i], Clockwise(along)));
    }
    if ((end - start) * height >= least_area) continue;
    least_area = (end - start) * height;
    best = {hull[i] + (start + end) / 2 * along + height / 2 * Clockwise(along),
            along, end - start, height};
  }
  return best.length >= best.height ? best : best.QuarterTurned();
}

}  // namespace paddle_ops::vision

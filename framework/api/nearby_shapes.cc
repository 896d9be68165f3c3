#include "paddle_ops/framework/api/nearby_shapes.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace paddle_ops {
namespace {

double Distance(const Shape& a, const Shape& b) {
  double sum = 0;
  for (int axis = 0; axis < a.rank(); ++axis)
    sum += std::abs(std::log(static_cast<double>(a[axis] + 1) /
                             static_cast<double>(b[axis] + 1)));
  return sum;
}

// The likeliest kinds come first, and within a kind the nearest.
std::vector<Shape> ListTrials(const Shape& given,
                              const std::optional<Ints>& declared) {
  Shape base = given;
  std::vector<int> open;
  for (int axis = 0; axis < given.rank(); ++axis) {
    if (declared && (*declared)[axis] >= 0) {
      base[axis] = (*declared)[axis];
    } else if (axis > 0 || given.rank() == 1) {
      open.push_back(axis);
    }
  }
  std::vector<Shape> trials = {base};
  // A feature pyramid needs multiples of its stride on every side.
  for (int64_t stride = 2; stride <= 128; stride *= 2) {
    for (const int64_t slack : {int64_t{0}, stride - 1}) {
      Shape& rounded = trials.emplace_back(base);
      for (const int axis : open)
        rounded[axis] =
            std::max((base[axis] + slack) / stride * stride, stride);
    }
  }
  // A recogniser needs one height, and some models a batch of one.
  const auto first_single = std::ssize(trials);
  for (const int axis : open) {
    for (int64_t step = -8; step <= 8; ++step) {
      if (const int64_t extent = (base[axis] / 16 + step) * 16; extent > 0)
        trials.emplace_back(base)[axis] = extent;
    }
  }
  if (base.rank() > 0) trials.emplace_back(base)[0] = 1;
  std::stable_sort(trials.begin() + first_single, trials.end(),
                   [&](const Shape& a, const Shape& b) {
                     return Distance(a, given) < Distance(b, given);
                   });
  return trials;
}

}  // namespace

std::vector<Shape> FindNearbyShapes(const Shape& given,
                                    const std::optional<Ints>& declared,
                                    size_t most_trials,
                                    FunctionRef<bool(const Shape&)> fits) {
  std::optional<Shape> smaller;
  std::optional<Shape> larger;
  std::vector<Shape> tried = {given};
  const std::vector<Shape> trials = ListTrials(given, declared);
  for (const Shape& shape : trials) {
    std::optional<Shape>& found =
        shape.NumElements() < given.NumElements() ? smaller : larger;
    if (found || std::ranges::count(tried, shape) > 0) continue;
    if (tried.size() > most_trials) break;
    if (!fits(tried.emplace_back(shape))) continue;
    // Nothing is nearer than the declared extents with the given open ones.
    if (shape == trials[0]) return {shape};
    found = shape;
  }
  std::vector<Shape> shapes;
  if (smaller) shapes.push_back(*smaller);
  if (larger) shapes.push_back(*larger);
  return shapes;
}

}  // namespace paddle_ops

#include "paddle_ops/vision/image/resize.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace paddle_ops::vision {
namespace {

double Cubic(double x, double a) {
  if (x < 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

double Lanczos(double x, double lobes) {
  const double angle = std::numbers::pi * x;
  if (x < 1e-9) return 1;
  return x < lobes ? lobes * std::sin(angle) * std::sin(angle / lobes) /
                         (angle * angle)
                   : 0;
}

// A filter for one ratio of sizes. Distances are in the source's pixels.
struct Kernel {
  // The weight of a pixel whose centre is this far from the target's.
  double operator()(double distance) const {
    const double x = std::abs(distance) / widening();
    switch (filter) {
      case Filter::kCubic:
        return Cubic(x, -0.75);
      case Filter::kPillowCubic:
        return Cubic(x, -0.5);
      case Filter::kLanczos4:
      case Filter::kPillowLanczos:
        return Lanczos(x, radius() / widening());
      case Filter::kArea:
        return std::clamp(radius() - x, 0.0, std::min(1.0, step));
      default:
        return std::max(0.0, 1 - x);
    }
  }

  double radius() const {
    switch (filter) {
      case Filter::kCubic:
      case Filter::kPillowCubic:
        return 2 * widening();
      case Filter::kLanczos4:
        return 4;
      case Filter::kPillowLanczos:
        return 3 * widening();
      case Filter::kArea:
        return (step + 1) / 2;
      default:
        return widening();
    }
  }

  bool is_pillows() const { return filter >= Filter::kPillowNearest; }
  double widening() const { return is_pillows() ? std::max(1.0, step) : 1; }

  Filter filter;
  // The source's pixels in one of the target's.
  double step;
};

Picture Resample(const Picture& picture, const Taps& across, const Taps& down) {
  Picture resized(static_cast<int>(across.first.size()),
                  static_cast<int>(down.first.size()));
  const int left = across.first.front();
  const int bytes = 3 * (across.first.back() + across.count - left);
  // One more element lets every pixel be read as a vector of four.
  std::vector<float> blended(bytes + 1);
  for (int y = 0; y < resized.height; ++y) {
    float* __restrict row = blended.data();
    std::fill_n(row, bytes, 0.0F);
    int from_y = down.first[y];
    for (const float weight : down.at(y)) {
      const uint8_t* __restrict from = picture.row(from_y++) + 3 * left;
      if (weight == 0) continue;
      for (int i = 0; i < bytes; ++i) row[i] += weight * from[i];
    }
    uint8_t* to = resized.row(y);
    for (int x = 0; x < resized.width; ++x, to += 3) {
      const float* from = row + 3 * (across.first[x] - left);
      float sums[4] = {0.5F, 0.5F, 0.5F, 0.5F};
      for (const float weight : across.at(x)) {
        for (int c = 0; c < 4; ++c) sums[c] += weight * from[c];
        from += 3;
      }
      for (int c = 0; c < 3; ++c)
        to[c] = std::clamp(static_cast<int>(sums[c]), 0, 255);
    }
  }
  return resized;
}

}  // namespace

Taps::Taps(int from, int to, double factor, Filter filter, int begin,
           int positions)
    : first(positions) {
  const Kernel kernel{filter, 1 / factor};
  const bool picks = filter == Filter::kNearest ||
                     filter == Filter::kPillowNearest || factor == 1;
  const int span = static_cast<int>(std::ceil(2 * kernel.radius()));
  count = picks ? 1 : std::min(from, span);
  weights.resize(static_cast<size_t>(count) * positions, picks ? 1 : 0);
  // Pillow adds its steps up, and their rounding settles the ties.
  double walked = (begin + 0.5) * kernel.step;
  for (int i = 0; i < positions; ++i) {
    const int position = std::min(begin + i, to - 1);
    if (picks) {
      const double at = kernel.is_pillows() ? walked : position * kernel.step;
      first[i] = std::min(static_cast<int>(at), from - 1);
      walked += kernel.step;
      continue;
    }
    if (filter == Filter::kAreaOfTwo) {
      // The first pixel has the share that it covers, and the next the rest.
      const int pixel =
          std::min(static_cast<int>(position * kernel.step), from - 1);
      const auto share = static_cast<float>(
          std::clamp((pixel + 1) * factor - position, 0.0, 1.0));
      first[i] = std::min(pixel, from - count);
      float* mine = &weights[static_cast<size_t>(i) * count];
      mine[pixel - first[i]] += share;
      mine[count - 1] += 1 - share;
      continue;
    }
    const double centre = (position + 0.5) * kernel.step - 0.5;
    const int low = static_cast<int>(std::floor(centre - kernel.radius())) + 1;
    first[i] = std::clamp(low, 0, from - count);
    float* mine = &weights[static_cast<size_t>(i) * count];
    double sum = 0;
    for (int k = low; k < low + span; ++k) {
      // OpenCV repeats the pixel at an edge, and Pillow leaves the rest out.
      const int inside = std::clamp(k, 0, from - 1);
      if (k != inside && kernel.is_pillows()) continue;
      const double weight = kernel(k - centre);
      mine[inside - first[i]] += static_cast<float>(weight);
      sum += weight;
    }
    for (int k = 0; k < count; ++k) mine[k] /= static_cast<float>(sum);
  }
}

Picture Resize(const Picture& picture, int width, int height, Filter filter,
               const Rect& window) {
  if (filter == Filter::kArea &&
      (width > picture.width || height > picture.height))
    filter = Filter::kAreaOfTwo;
  const Taps across(picture.width, width, filter, window.left, window.width);
  const Taps down(picture.height, height, filter, window.top, window.height);
  return Resample(picture, across, down);
}

Picture Scale(const Picture& picture, double factor, Filter filter) {
  const auto taps = [&](int from) {
    const int to = std::max(1, static_cast<int>(std::lrint(from * factor)));
    return Taps(from, to, factor, filter, 0, to);
  };
  return Resample(picture, taps(picture.width), taps(picture.height));
}

}  // namespace paddle_ops::vision

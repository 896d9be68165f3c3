// Every function is thread-safe.

#ifndef PADDLE_OPS_VISION_IMAGE_RESIZE_H_
#define PADDLE_OPS_VISION_IMAGE_RESIZE_H_

#include <span>
#include <vector>

#include "paddle_ops/vision/picture.h"

namespace paddle_ops::vision {

// The first are OpenCV's filters, of which only kArea averages when it shrinks.
// The others are Pillow's, which all do.
enum class Filter {
  kNearest,
  kLinear,
  kCubic,
  kArea,
  kLanczos4,
  // What kArea becomes if either side grows: it then blends two pixels at most.
  kAreaOfTwo,
  kPillowNearest,
  kPillowLinear,
  kPillowCubic,
  kPillowLanczos,
};

// Whole pixels.
struct Rect {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

// The part `window` of the picture as it would be at this size. Where the
// window passes the right or the bottom edge, the last pixel repeats.
Picture Resize(const Picture& picture, int width, int height, Filter filter,
               const Rect& window);
inline Picture Resize(const Picture& picture, int width, int height,
                      Filter filter) {
  return Resize(picture, width, height, filter, {0, 0, width, height});
}

// Both sides times `factor`, rounded. Unlike Resize(), it does not stretch the
// picture to make up for the rounding.
Picture Scale(const Picture& picture, double factor, Filter filter);

// For each position of a resized axis, the weights of `count` neighbours on the
// source's axis.
struct Taps {
  // Covers `positions` positions from `begin`, of an axis resized to `to`.
  Taps(int from, int to, Filter filter, int begin, int positions)
      : Taps(from, to, 1.0 * to / from, filter, begin, positions) {}
  // A pixel of the source becomes `factor` pixels, whatever `to` is.
  Taps(int from, int to, double factor, Filter filter, int begin,
       int positions);

  std::span<const float> at(int position) const {
    return {&weights[static_cast<size_t>(position) * count],
            static_cast<size_t>(count)};
  }

  int count = 0;
  // The first neighbour of each position. The last is within the axis too.
  std::vector<int> first;
  std::vector<float> weights;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_IMAGE_RESIZE_H_

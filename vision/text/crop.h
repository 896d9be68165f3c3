#ifndef PADDLE_OPS_VISION_TEXT_CROP_H_
#define PADDLE_OPS_VISION_TEXT_CROP_H_

#include <span>

#include "paddle_ops/vision/image/geometry.h"

namespace paddle_ops::vision {

// What the recogniser is shown of a line.
struct Crop {
  explicit Crop(const RotatedRect& rect)
      : rect(rect), aspect(rect.length / rect.height) {}

  RotatedRect rect;
  // Its width over its height, once it has been scaled.
  float aspect;
};

// The box of one of `lines`, with some of the room above and below it. A
// detector's box often clips the tails of letters, and a taller crop is scaled
// to fewer pixels, so it also reads faster. Thread-safe.
Crop WithMargins(const RotatedRect& line, std::span<const RotatedRect> lines);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_CROP_H_

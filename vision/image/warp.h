#ifndef PADDLE_OPS_VISION_IMAGE_WARP_H_
#define PADDLE_OPS_VISION_IMAGE_WARP_H_

#include "paddle_ops/vision/image/geometry.h"

namespace paddle_ops::vision {

// What the rectangle holds, upright and at this size. Outside the picture, the
// pixel at its edge repeats. Thread-safe.
Picture Warp(const Picture& picture, const RotatedRect& rect, int width,
             int height);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_IMAGE_WARP_H_

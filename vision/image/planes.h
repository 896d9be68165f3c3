#ifndef PADDLE_OPS_VISION_IMAGE_PLANES_H_
#define PADDLE_OPS_VISION_IMAGE_PLANES_H_

#include <array>

#include "paddle_ops/framework/core/tensor.h"
#include "paddle_ops/vision/picture.h"

namespace paddle_ops::vision {

// Plane c of a network's input is byte * scale[c] + offset[c].
struct Normalization {
  // Follows it with (value * factor - mean) / deviation.
  Normalization Then(double factor, const std::array<double, 3>& mean,
                     const std::array<double, 3>& deviation) const;

  bool is_bgr = false;
  std::array<double, 3> scale{1, 1, 1};
  std::array<double, 3> offset{};
};

inline constexpr std::array<double, 3> kImageNetMean = {0.485, 0.456, 0.406};
inline constexpr std::array<double, 3> kImageNetDeviation = {0.229, 0.224,
                                                             0.225};
inline constexpr std::array<double, 3> kHalves = {0.5, 0.5, 0.5};

// A float32 batch of one, with zeros to the right of the picture and below it.
// Thread-safe.
Tensor ToPlanes(const Picture& picture, const Normalization& normalization,
                int width, int height);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_IMAGE_PLANES_H_

#include "paddle_ops/vision/image/planes.h"

namespace paddle_ops::vision {

Normalization Normalization::Then(
    double factor, const std::array<double, 3>& mean,
    const std::array<double, 3>& deviation) const {
  Normalization both = *this;
  for (int c = 0; c < 3; ++c) {
    both.scale[c] = scale[c] * factor / deviation[c];
    both.offset[c] = (offset[c] * factor - mean[c]) / deviation[c];
  }
  return both;
}

Tensor ToPlanes(const Picture& picture, const Normalization& normalization,
                int width, int height) {
  Tensor planes(DType::kFloat32, {1, 3, height, width});
  float* elements = planes.mutable_data<float>();
  for (int c = 0; c < 3; ++c) {
    float values[256];
    for (int byte = 0; byte < 256; ++byte)
      values[byte] = static_cast<float>(byte * normalization.scale[c] +
                                        normalization.offset[c]);
    for (int y = 0; y < picture.height; ++y) {
      const uint8_t* from = picture.row(y) + (normalization.is_bgr ? 2 - c : c);
      float* to = elements + (int64_t{c} * height + y) * width;
      for (int x = 0; x < picture.width; ++x) to[x] = values[from[3 * x]];
    }
  }
  return planes;
}

}  // namespace paddle_ops::vision

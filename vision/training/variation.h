#ifndef PADDLE_OPS_VISION_TRAINING_VARIATION_H_
#define PADDLE_OPS_VISION_TRAINING_VARIATION_H_

#include <cstdint>

#include "paddle_ops/vision/image/geometry.h"

namespace paddle_ops::vision {

// Small changes to a picture, such as another photograph or another detector's
// box would make. It never mirrors or turns one over, which may change its
// label. The seed decides everything. Not thread-safe.
class Variation {
 public:
  explicit Variation(uint64_t seed) : state_(seed) {}

  float Between(float least, float most);

  // These give another frame for the whole of a picture. That of a line clips
  // next to nothing.
  RotatedRect OfLine(RotatedRect whole);
  RotatedRect OfScene(RotatedRect whole);
  // Changes the sharpness, the contrast, the colour and the noise.
  void Relight(Picture& picture);

 private:
  uint64_t state_;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TRAINING_VARIATION_H_

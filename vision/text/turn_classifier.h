#ifndef PADDLE_OPS_VISION_TEXT_TURN_CLASSIFIER_H_
#define PADDLE_OPS_VISION_TEXT_TURN_CLASSIFIER_H_

#include <filesystem>

#include "paddle_ops/vision/image/geometry.h"
#include "paddle_ops/vision/image/planes.h"
#include "paddle_ops/vision/network.h"

namespace paddle_ops::vision {

// Tells whether a line is upside down, with PP-OCR's direction classifier or
// with a PP-LCNet textline_ori model. Thread-safe.
class TurnClassifier {
 public:
  TurnClassifier(const std::filesystem::path& model, const Options& options);

  // Gives the probability.
  float IsUpsideDown(const Picture& picture, RotatedRect line) const;

 private:
  Network network_;
  Normalization normalization_ =
      Normalization{.is_bgr = true}.Then(1 / 255.0, kHalves, kHalves);
  int width_ = 192;
  int height_ = 48;
  // Otherwise a line keeps its proportions, and is padded.
  bool stretches_ = false;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_TURN_CLASSIFIER_H_

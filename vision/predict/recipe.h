#ifndef PADDLE_OPS_VISION_PREDICT_RECIPE_H_
#define PADDLE_OPS_VISION_PREDICT_RECIPE_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "paddle_ops/vision/description/steps.h"
#include "paddle_ops/vision/image/planes.h"
#include "paddle_ops/vision/image/resize.h"

namespace paddle_ops::vision {

struct Size {
  int width = 0;
  int height = 0;
};

// A picture on its way to a network.
class Canvas {
 public:
  // It borrows the picture.
  explicit Canvas(const Picture& original)
      : original_(original), content_(size()) {}

  const Picture& picture() const { return edited_ ? *edited_ : original_; }
  Size size() const { return {picture().width, picture().height}; }
  // The size of the part that is not padding, which starts at the top left.
  Size content() const { return content_; }
  // The size with the zeros that follow normalisation.
  Size padded() const;

  // The sides are rounded, and are at least 1.
  void Resize(double width, double height, Filter filter);
  void Scale(double factor, Filter filter) {
    Resize(size().width * factor, size().height * factor, filter);
  }
  void CropCentre(Size size);
  // These pad on the right and below, to at least that size.
  void Pad(Size size, const std::array<double, 3>& color);
  void PadWithZeros(Size size);

 private:
  const Picture& original_;
  std::optional<Picture> edited_;
  Size content_;
  Size least_;
};

// What a toolkit does around one model. It is immutable once it is read.
struct Recipe {
  std::vector<std::function<void(Canvas&)>> steps;
  Normalization normalization;
  // Whether a step has normalised the picture so far.
  bool is_normalized = false;
  std::vector<std::string> labels;
  int top = 5;
  // Boxes need 0.5 by default, and labels nothing.
  std::optional<float> min_score;
  // For a detector that was exported without its suppression of overlaps.
  float nms_threshold = 0.5F;
  std::vector<int> strides;
};

// These read the description that each toolkit exports.
Recipe ReadPaddleClas(const Yaml& description);
Recipe ReadPaddleDetection(const Yaml& description);
Recipe ReadPaddleSeg(const Yaml& description);

// A filter by OpenCV's number or by its name.
Filter FilterOf(const Yaml& name, Filter absent);
// One number for both sides, or a width and then a height.
Size SizeOf(const Yaml& sides);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_PREDICT_RECIPE_H_

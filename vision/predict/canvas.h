#ifndef PADDLE_OPS_VISION_PREDICT_CANVAS_H_
#define PADDLE_OPS_VISION_PREDICT_CANVAS_H_

#include <array>
#include <optional>

#include "paddle_ops/vision/image/resize.h"

namespace paddle_ops::vision {

struct Size {
  int width = 0;
  int height = 0;
};

// The sizes that one picture had on its way to the network.
struct Sizes {
  Size original;
  // The part of the input that is not padding.
  Rect content;
  Size input;
  // The input's pixels in one of the original's.
  double scale_x = 1;
  double scale_y = 1;
};

// A picture on its way to a network. It borrows the original. Not thread-safe.
class Canvas {
 public:
  explicit Canvas(const Picture& original);

  const Picture& picture() const { return edited_ ? *edited_ : original_; }
  Size size() const { return {picture().width, picture().height}; }

  // The sides are rounded, and are at least 1.
  void Resize(double width, double height, Filter filter);
  // As vision::Scale() does.
  void Scale(double factor, Filter filter);
  // The last resizing counts as this factor, whatever its sides were rounded
  // to.
  void DeclareScale(double factor);
  void CropCentre(Size part);
  // Pads to at least that size, with the picture at that place.
  void Pad(Size least, const std::array<double, 3>& color, int left = 0,
           int top = 0);

  // The input has at least that size, and sides that are multiples of `stride`.
  Sizes Finish(Size least, int stride) const;

 private:
  void CheckResizing(double width, double height) const;
  void SetResized(Picture resized);

  const Picture& original_;
  std::optional<Picture> edited_;
  Sizes sizes_;
  // The size that the last resizing started from.
  Size before_;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_PREDICT_CANVAS_H_

#include "paddle_ops/vision/predict/canvas.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace paddle_ops::vision {
namespace {

constexpr double kMostInputPixels = 64e6;

double Whole(double side) { return std::max(1.0, std::nearbyint(side)); }

void CheckInputSize(double width, double height) {
  if (width * height > kMostInputPixels)
    Fail(ErrorCode::kResourceExhausted, "the model would get ",
         std::llrint(width), "x", std::llrint(height),
         " pixels, which is past the limit of 64 million");
}

}  // namespace

Canvas::Canvas(const Picture& original)
    : original_(original),
      sizes_{size(), {0, 0, original.width, original.height}},
      before_(size()) {}

void Canvas::CheckResizing(double width, double height) const {
  if (sizes_.content.width != size().width ||
      sizes_.content.height != size().height)
    Fail(ErrorCode::kUnsupported, "resizing after padding is not supported");
  CheckInputSize(Whole(width), Whole(height));
}

void Canvas::SetResized(Picture resized) {
  before_ = size();
  sizes_.content = {0, 0, resized.width, resized.height};
  sizes_.scale_x = 1.0 * resized.width / original_.width;
  sizes_.scale_y = 1.0 * resized.height / original_.height;
  edited_ = std::move(resized);
}

void Canvas::Resize(double width, double height, Filter filter) {
  CheckResizing(width, height);
  SetResized(vision::Resize(picture(), static_cast<int>(Whole(width)),
                            static_cast<int>(Whole(height)), filter));
}

void Canvas::Scale(double factor, Filter filter) {
  CheckResizing(size().width * factor, size().height * factor);
  SetResized(vision::Scale(picture(), factor, filter));
  DeclareScale(factor);
}

void Canvas::DeclareScale(double factor) {
  sizes_.scale_x = factor * before_.width / original_.width;
  sizes_.scale_y = factor * before_.height / original_.height;
}

void Canvas::CropCentre(Size part) {
  const Size whole = size();
  Require(part.width <= whole.width && part.height <= whole.height,
          "a picture of ", whole.width, "x", whole.height,
          " pixels cannot be cropped to ", part.width, "x", part.height);
  edited_ = vision::Resize(
      picture(), whole.width, whole.height, Filter::kNearest,
      {(whole.width - part.width) / 2, (whole.height - part.height) / 2,
       part.width, part.height});
  sizes_.content = {0, 0, part.width, part.height};
}

void Canvas::Pad(Size least, const std::array<double, 3>& color, int left,
                 int top) {
  const Picture& inner = picture();
  const Size both = {std::max(least.width, left + inner.width),
                     std::max(least.height, top + inner.height)};
  CheckInputSize(both.width, both.height);
  Picture outer(both.width, both.height);
  for (size_t c = 0; c < 3; ++c) {
    const auto byte =
        static_cast<uint8_t>(std::lrint(std::clamp(color[c], 0.0, 255.0)));
    for (size_t i = c; i < outer.rgb.size(); i += 3) outer.rgb[i] = byte;
  }
  for (int y = 0; y < inner.height; ++y)
    std::memcpy(outer.row(top + y) + size_t{3} * left, inner.row(y),
                size_t{3} * inner.width);
  sizes_.content.left += left;
  sizes_.content.top += top;
  edited_ = std::move(outer);
}

Sizes Canvas::Finish(Size least, int stride) const {
  const auto padded = [stride](int side, int least_side) {
    return std::ceil(1.0 * std::max(side, least_side) / stride) * stride;
  };
  const double width = padded(size().width, least.width);
  const double height = padded(size().height, least.height);
  CheckInputSize(width, height);
  Sizes sizes = sizes_;
  sizes.input = {static_cast<int>(width), static_cast<int>(height)};
  return sizes;
}

}  // namespace paddle_ops::vision

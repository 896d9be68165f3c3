#include "paddle_ops/vision/predict/recipe.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace paddle_ops::vision {
namespace {

constexpr double kMostInputPixels = 64e6;

void CheckInputSize(double width, double height) {
  if (width * height > kMostInputPixels)
    Fail(ErrorCode::kResourceExhausted, "the model would get ", width, "x",
         height, " pixels, which is past the limit of 64 million");
}

}  // namespace

Size Canvas::padded() const {
  const Size both = {std::max(size().width, least_.width),
                     std::max(size().height, least_.height)};
  CheckInputSize(both.width, both.height);
  return both;
}

void Canvas::Resize(double width, double height, Filter filter) {
  if (least_.width > 0 || content_.width != size().width ||
      content_.height != size().height)
    Fail(ErrorCode::kUnsupported, "resizing after padding is not supported");
  width = std::max(1.0, std::nearbyint(width));
  height = std::max(1.0, std::nearbyint(height));
  CheckInputSize(width, height);
  content_ = {static_cast<int>(width), static_cast<int>(height)};
  edited_ = vision::Resize(picture(), content_.width, content_.height, filter);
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
  content_ = part;
}

void Canvas::Pad(Size least, const std::array<double, 3>& color) {
  const Picture& inner = picture();
  const Size both = {std::max(least.width, inner.width),
                     std::max(least.height, inner.height)};
  CheckInputSize(both.width, both.height);
  Picture outer(both.width, both.height);
  for (size_t i = 0; i < outer.rgb.size(); ++i)
    outer.rgb[i] =
        static_cast<uint8_t>(std::lrint(std::clamp(color[i % 3], 0.0, 255.0)));
  for (int y = 0; y < inner.height; ++y)
    std::memcpy(outer.row(y), inner.row(y), size_t{3} * inner.width);
  edited_ = std::move(outer);
}

void Canvas::PadWithZeros(Size size) { least_ = size; }

Filter FilterOf(const Yaml& name, Filter absent) {
  if (!name) return absent;
  std::string text = name.Text();
  // The letters become small, and the digits stay.
  for (char& c : text) c |= 0x20;
  if (text == "0" || text == "nearest") return Filter::kNearest;
  if (text == "1" || text == "linear" || text == "bilinear")
    return Filter::kLinear;
  if (text == "2" || text == "cubic" || text == "bicubic")
    return Filter::kCubic;
  if (text == "3" || text == "area") return Filter::kArea;
  if (text == "4" || text == "lanczos" || text == "lanczos4")
    return Filter::kLanczos4;
  name.Refuse(ErrorCode::kUnsupported, "the interpolation '", name.Text(),
              "' is not supported");
}

Size SizeOf(const Yaml& sides) {
  if (!sides.is_list()) return {SideOf(sides), SideOf(sides)};
  const std::vector<Yaml> items = sides.Items();
  if (items.size() != 2)
    sides.Refuse(ErrorCode::kBadFile, "a size has 2 sides, not ", items.size());
  return {SideOf(items[0]), SideOf(items[1])};
}

}  // namespace paddle_ops::vision

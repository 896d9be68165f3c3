#include "paddle_ops/vision/text/turn_classifier.h"

#include <algorithm>
#include <cmath>

#include "paddle_ops/vision/description/steps.h"
#include "paddle_ops/vision/image/warp.h"

namespace paddle_ops::vision {

TurnClassifier::TurnClassifier(const std::filesystem::path& model,
                               const Options& options)
    : network_(model, options) {
  const Yaml description = LoadDescription(model);
  Normalization decoded;
  for (const Step& step : StepsOf(description["PreProcess"]["transform_ops"])) {
    const bool is_paddle_clas = step.name == "ResizeImage";
    if (is_paddle_clas || step.name == "ClsResizeImg") {
      const Yaml size = step.settings[is_paddle_clas ? "size" : "image_shape"];
      const std::vector<Yaml> sides = size.Items();
      if (sides.size() != (is_paddle_clas ? 2 : 3))
        step.place.Refuse(ErrorCode::kUnsupported,
                          "a classifier of lines needs a width and a height");
      width_ = SideOf(sides[is_paddle_clas ? 0 : 2]);
      height_ = SideOf(sides[1]);
      stretches_ = is_paddle_clas;
    } else if (step.name == "NormalizeImage") {
      normalization_ = NormalizedImage(decoded, step.settings);
    } else if (step.name == "DecodeImage") {
      decoded.is_bgr = DecodesToBgr(step.settings);
    } else if (step.name != "ToCHWImage" && step.name != "ClsLabelEncode" &&
               step.name != "KeepKeys") {
      step.Refuse();
    }
  }
  const auto& outputs = network_.outputs();
  Require(
      !outputs.empty() && (!outputs[0].dims || outputs[0].dims->size() == 2),
      "'", model.string(), "' is not a classifier of lines");
}

float TurnClassifier::IsUpsideDown(const Picture& picture,
                                   RotatedRect line) const {
  // A long line would be squeezed past reading, and its middle tells as much.
  constexpr float kLongestPart = 6;
  line.length = std::min(line.length, kLongestPart * line.height);
  const float natural = std::ceil(line.length / line.height * height_);
  const int width =
      stretches_ ? width_ : std::clamp(static_cast<int>(natural), 1, width_);
  const Tensor output = network_.RunOne(ToPlanes(
      Warp(picture, line, width, height_), normalization_, width_, height_));
  Require(output.numel() == 2, "the classifier of lines gives ", output,
          ", not two probabilities");
  return output.data<float>()[1];
}

}  // namespace paddle_ops::vision

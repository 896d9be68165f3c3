#include <algorithm>
#include <cmath>
#include <utility>

#include "paddle_ops/vision/predict/recipe.h"

namespace paddle_ops::vision {
namespace {

// This toolkit writes the height first.
Size TransposedSizeOf(const Yaml& sides) {
  const Size size = SizeOf(sides);
  return {size.height, size.width};
}

void AddResize(const Yaml& settings, bool is_region_based, Recipe& recipe) {
  settings.AllowOnly({"target_size", "keep_ratio", "interp", "max_size",
                      "image_shape", "resize_box", "use_cv2"});
  const Filter filter = FilterOf(settings["interp"], Filter::kLinear);
  Size target = TransposedSizeOf(settings["target_size"]);
  bool keeps_ratio = settings["keep_ratio"].Flag(true);
  // Before release 2.0, the target was one side, and max_size the other.
  const bool is_old = static_cast<bool>(settings["max_size"]);
  const bool has_limit = is_old && settings["max_size"].Number() != 0;
  if (is_old) keeps_ratio = has_limit && is_region_based;
  if (is_old && keeps_ratio) target.width = SideOf(settings["max_size"]);
  if (!settings["use_cv2"].Flag(true))
    settings["use_cv2"].Refuse(ErrorCode::kUnsupported,
                               "use_cv2: false is not supported");
  recipe.steps.emplace_back([=](Canvas& canvas) {
    if (!keeps_ratio) return canvas.Resize(target.width, target.height, filter);
    const Size size = canvas.size();
    const auto [short_side, long_side] = std::minmax(size.width, size.height);
    const auto [least, most] = std::minmax(target.width, target.height);
    canvas.Scale(std::min(1.0 * least / short_side, 1.0 * most / long_side),
                 filter);
  });
}

void AddNormalization(const Yaml& settings, Recipe& recipe) {
  settings.AllowOnly(
      {"mean", "std", "is_scale", "norm_type", "is_channel_first"});
  const double factor = settings["is_scale"].Flag(true) ? 1 / 255.0 : 1;
  const Yaml type = settings["norm_type"];
  if (type && type.Text() != "mean_std" && type.Text() != "none")
    type.Refuse(ErrorCode::kUnsupported, "the norm_type '", type.Text(),
                "' is not supported");
  recipe.normalization =
      type && type.Text() == "none"
          ? recipe.normalization.Then(factor, {}, {1, 1, 1})
          : Normalized(recipe.normalization, factor, settings, kImageNetMean,
                       kImageNetDeviation);
  recipe.is_normalized = true;
}

void AddPermutation(const Yaml& settings, Recipe& recipe) {
  settings.AllowOnly({"to_bgr", "channel_first"});
  if (!settings["channel_first"].Flag(true))
    settings.Refuse(ErrorCode::kUnsupported,
                    "channel_first: false is not supported");
  if (!settings["to_bgr"].Flag(false)) return;
  Normalization& normalization = recipe.normalization;
  normalization.is_bgr = !normalization.is_bgr;
  std::ranges::reverse(normalization.scale);
  std::ranges::reverse(normalization.offset);
}

void AddStridePadding(const Yaml& settings, Recipe& recipe) {
  settings.AllowOnly({"stride"});
  if (settings["stride"].Number(0) <= 0) return;
  const int stride = SideOf(settings["stride"]);
  recipe.steps.emplace_back([stride](Canvas& canvas) {
    const Size size = canvas.padded();
    canvas.PadWithZeros({(size.width + stride - 1) / stride * stride,
                         (size.height + stride - 1) / stride * stride});
  });
}

void AddPadding(const Step& step, Recipe& recipe) {
  step.settings.AllowOnly({"size", "fill_value"});
  if (recipe.is_normalized)
    step.place.Refuse(ErrorCode::kUnsupported,
                      "Pad after normalisation is not supported");
  recipe.steps.emplace_back(
      [size = TransposedSizeOf(step.settings["size"]),
       color = ChannelsOf(step.settings["fill_value"], {114, 114, 114})](
          Canvas& canvas) { canvas.Pad(size, color); });
}

}  // namespace

Recipe ReadPaddleDetection(const Yaml& description) {
  Recipe recipe;
  const std::string arch =
      description["arch"] ? description["arch"].Text() : "";
  const bool is_region_based =
      arch.find("RCNN") != arch.npos || arch == "RetinaNet" || arch == "FCOS";
  for (const Step& step : StepsOf(description["Preprocess"])) {
    if (step.name == "Resize") {
      AddResize(step.settings, is_region_based, recipe);
    } else if (step.name == "NormalizeImage" || step.name == "Normalize") {
      AddNormalization(step.settings, recipe);
    } else if (step.name == "Permute") {
      AddPermutation(step.settings, recipe);
    } else if (step.name == "PadStride") {
      AddStridePadding(step.settings, recipe);
    } else if (step.name == "Pad") {
      AddPadding(step, recipe);
    } else {
      step.Refuse();
    }
  }
  recipe.labels = description["label_list"].Texts();
  recipe.min_score = description["draw_threshold"].Number(0.5);
  recipe.nms_threshold = static_cast<float>(
      description["NMS"]["nms_threshold"].Number(recipe.nms_threshold));
  for (const Yaml& stride : description["fpn_stride"].Items())
    recipe.strides.push_back(SideOf(stride));
  return recipe;
}

}  // namespace paddle_ops::vision

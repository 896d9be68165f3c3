#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "paddle_ops/vision/predict/recipe.h"

namespace paddle_ops::vision {
namespace {

// This toolkit writes the height first.
Size TransposedSizeOf(const Yaml& sides) {
  const Size size = SizeOf(sides);
  return {size.height, size.width};
}

// PaddleX stretches the picture to the rounded size. PaddleDetection samples it
// by the factor itself, and lets the long side round down to its limit.
void FitWithin(Size target, Filter filter, bool is_for_paddlex,
               Canvas& canvas) {
  const Size size = canvas.size();
  const auto [short_side, long_side] = std::minmax(size.width, size.height);
  const auto [least, most] = std::minmax(target.width, target.height);
  const double by_short = 1.0 * least / short_side;
  const double by_long = 1.0 * most / long_side;
  if (is_for_paddlex) {
    const double factor = std::min(by_short, by_long);
    canvas.Resize(size.width * factor, size.height * factor, filter);
  } else {
    const bool fits = std::nearbyint(by_short * long_side) <= most;
    canvas.Scale(fits ? by_short : by_long, filter);
  }
}

void AddResize(const Yaml& settings, bool is_region_based, Recipe& recipe) {
  settings.AllowOnly({"target_size", "keep_ratio", "interp", "max_size",
                      "image_shape", "resize_box", "use_cv2"});
  const bool is_for_paddlex = recipe.is_for_paddlex;
  const Filter filter =
      settings["use_cv2"].Flag(true)
          ? FilterOf(settings["interp"],
                     is_for_paddlex ? Filter::kCubic : Filter::kLinear)
          : PillowFilterOf(settings["interp"]);
  recipe.filter = filter;
  Size target = TransposedSizeOf(settings["target_size"]);
  bool keeps_ratio = settings["keep_ratio"].Flag(!is_for_paddlex);
  // Before release 2.0, the target was one side, and max_size the other.
  if (const Yaml limit = settings["max_size"]) {
    keeps_ratio = limit.Number() != 0 && is_region_based;
    if (keeps_ratio) target.width = SideOf(limit);
    if (keeps_ratio && settings["image_shape"])
      recipe.least_input = {target.width, target.width};
  }
  recipe.steps.emplace_back([=](Canvas& canvas) {
    if (keeps_ratio) return FitWithin(target, filter, is_for_paddlex, canvas);
    canvas.Resize(target.width, target.height, filter);
  });
}

// Trackers take the picture in the middle of a grey frame.
void AddLetterBox(const Step& step, Recipe& recipe) {
  step.settings.AllowOnly({"target_size"});
  RequireBytes(step, recipe);
  recipe.steps.emplace_back(
      [frame = TransposedSizeOf(step.settings["target_size"])](Canvas& canvas) {
        const auto [width, height] = canvas.size();
        const double factor =
            std::min(1.0 * frame.width / width, 1.0 * frame.height / height);
        canvas.Resize(width * factor, height * factor, Filter::kArea);
        canvas.DeclareScale(factor);
        canvas.Pad(frame, {128, 128, 128},
                   (frame.width - canvas.size().width) / 2,
                   (frame.height - canvas.size().height) / 2);
      });
}

// With keep_res, the warp only puts the picture in the middle of a black frame
// whose sides are the next multiples of pad + 1. Without it, the model is not
// told the scale, and its boxes mean nothing outside a tracker.
void AddWarp(const Step& step, Recipe& recipe) {
  const Yaml& settings = step.settings;
  settings.AllowOnly({"keep_res", "pad", "input_h", "input_w", "scale", "shift",
                      "down_ratio"});
  RequireBytes(step, recipe);
  const int pad = settings["pad"] ? SideOf(settings["pad"]) : 31;
  if (!settings["keep_res"].Flag(recipe.is_for_paddlex) || pad % 2 == 0)
    step.place.Refuse(ErrorCode::kUnsupported,
                      "WarpAffine needs keep_res: true, and an odd pad");
  recipe.normalization.is_bgr = true;
  recipe.steps.emplace_back([pad](Canvas& canvas) {
    const auto [width, height] = canvas.size();
    const Size frame = {(width | pad) + 1, (height | pad) + 1};
    canvas.Pad(frame, {}, frame.width / 2 - width / 2,
               frame.height / 2 - height / 2);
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
  const Yaml stride = settings["stride"];
  if (stride.Number(0) > 0) recipe.stride = SideOf(stride);
  if (!stride && recipe.is_for_paddlex) recipe.stride = 32;
}

void AddPadding(const Step& step, Recipe& recipe) {
  step.settings.AllowOnly({"size", "fill_value"});
  RequireBytes(step, recipe);
  const double grey = recipe.is_for_paddlex ? 127.5 : 114;
  recipe.steps.emplace_back(
      [size = TransposedSizeOf(step.settings["size"]),
       color = ChannelsOf(step.settings["fill_value"], {grey, grey, grey})](
          Canvas& canvas) { canvas.Pad(size, color); });
}

// PaddleX would change the boxes by these.
void RefuseLayoutRules(const Yaml& description) {
  for (const char* key :
       {"layout_nms", "layout_unclip_ratio", "layout_merge_bboxes_mode"}) {
    const Yaml rule = description[key];
    if (rule && (std::string_view(key) != "layout_nms" || rule.Flag(false)))
      rule.Refuse(ErrorCode::kUnsupported, "the setting '", key,
                  "' is not supported");
  }
}

}  // namespace

Recipe ReadPaddleDetection(const Yaml& description) {
  Recipe recipe{.is_for_paddlex = IsForPaddleX(description)};
  const std::string arch =
      description["arch"] ? description["arch"].Text() : "";
  const bool is_region_based =
      arch.find("RCNN") != arch.npos || arch == "RetinaNet" || arch == "FCOS";
  for (const Step& step : RequiredSteps(description, "Preprocess")) {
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
    } else if (step.name == "LetterBoxResize") {
      AddLetterBox(step, recipe);
    } else if (step.name == "WarpAffine") {
      AddWarp(step, recipe);
    } else {
      step.Refuse();
    }
  }
  recipe.labels = description["label_list"].Texts();
  RefuseLayoutRules(description);
  recipe.min_score = JustAbove(description["draw_threshold"].Number(0.5));
  if (const Yaml most = description["NMS"]["keep_top_k"]; most.Number(0) > 0)
    recipe.most_boxes = CountOf(most);
  recipe.nms_threshold = static_cast<float>(
      description["NMS"]["nms_threshold"].Number(recipe.nms_threshold));
  for (const Yaml& stride : description["fpn_stride"].Items())
    recipe.strides.push_back(SideOf(stride));
  return recipe;
}

}  // namespace paddle_ops::vision

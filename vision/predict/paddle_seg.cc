#include <algorithm>
#include <cmath>

#include "paddle_ops/vision/predict/recipe.h"

namespace paddle_ops::vision {
namespace {

void AddResize(const Yaml& settings, Recipe& recipe) {
  settings.AllowOnly({"target_size", "keep_ratio", "size_divisor", "interp"});
  const Size target = settings["target_size"] ? SizeOf(settings["target_size"])
                                              : Size{512, 512};
  const bool keeps_ratio = settings["keep_ratio"].Flag(false);
  const double divisor =
      settings["size_divisor"] ? SideOf(settings["size_divisor"]) : 1;
  const Filter filter = FilterOf(settings["interp"], Filter::kLinear);
  recipe.steps.emplace_back([=](Canvas& canvas) {
    double width = target.width;
    double height = target.height;
    if (keeps_ratio) {
      const Size size = canvas.size();
      const double factor =
          std::min(std::max(width, height) / std::max(size.width, size.height),
                   std::min(width, height) / std::min(size.width, size.height));
      width = std::nearbyint(size.width * factor);
      height = std::nearbyint(size.height * factor);
    }
    canvas.Resize(std::ceil(width / divisor) * divisor,
                  std::ceil(height / divisor) * divisor, filter);
  });
}

// Scales the picture until its longer or its shorter side is within the range.
void AddScaling(bool is_by_long, int least, int most, Recipe& recipe) {
  recipe.steps.emplace_back([=](Canvas& canvas) {
    const Size size = canvas.size();
    const int side = is_by_long ? std::max(size.width, size.height)
                                : std::min(size.width, size.height);
    canvas.Scale(1.0 * std::min(std::max(side, least), most) / side,
                 Filter::kLinear);
  });
}

}  // namespace

Recipe ReadPaddleSeg(const Yaml& description) {
  constexpr int kAnySide = 1 << 30;
  Recipe recipe;
  for (const Step& step : StepsOf(description["Deploy"]["transforms"])) {
    const Yaml& settings = step.settings;
    if (step.name == "Resize") {
      AddResize(settings, recipe);
    } else if (step.name == "ResizeByLong" || step.name == "ResizeByShort") {
      const bool is_by_long = step.name == "ResizeByLong";
      const char* key = is_by_long ? "long_size" : "short_size";
      settings.AllowOnly({key});
      AddScaling(is_by_long, SideOf(settings[key]), SideOf(settings[key]),
                 recipe);
    } else if (step.name == "LimitLong") {
      settings.AllowOnly({"min_long", "max_long"});
      AddScaling(true, settings["min_long"] ? SideOf(settings["min_long"]) : 1,
                 settings["max_long"] ? SideOf(settings["max_long"]) : kAnySide,
                 recipe);
    } else if (step.name == "Padding" && !recipe.is_normalized) {
      settings.AllowOnly(
          {"target_size", "im_padding_value", "label_padding_value"});
      recipe.steps.emplace_back(
          [size = SizeOf(settings["target_size"]),
           color =
               ChannelsOf(settings["im_padding_value"], {127.5, 127.5, 127.5})](
              Canvas& canvas) { canvas.Pad(size, color); });
    } else if (step.name == "Normalize") {
      settings.AllowOnly({"mean", "std"});
      recipe.normalization = Normalized(recipe.normalization, 1 / 255.0,
                                        settings, kHalves, kHalves);
      recipe.is_normalized = true;
    } else {
      step.Refuse();
    }
  }
  return recipe;
}

}  // namespace paddle_ops::vision

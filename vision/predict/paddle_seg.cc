#include <algorithm>
#include <cmath>

#include "paddle_ops/vision/predict/recipe.h"

namespace paddle_ops::vision {
namespace {

constexpr int kAnySide = 1 << 30;

void AddResize(const Yaml& settings, Recipe& recipe) {
  settings.AllowOnly({"target_size", "keep_ratio", "size_divisor", "interp"});
  const Yaml sides = settings["target_size"];
  // PaddleX has defaults of its own, and takes -1 for the picture's size.
  const bool is_for_paddlex = recipe.is_for_paddlex;
  if (is_for_paddlex && !sides.is_list() && sides.Number(-1) == -1) return;
  const Size target = sides ? SizeOf(sides) : Size{512, 512};
  const bool keeps_ratio = settings["keep_ratio"].Flag(is_for_paddlex);
  double divisor = is_for_paddlex && !settings.Has("size_divisor") ? 32 : 1;
  if (settings["size_divisor"]) divisor = SideOf(settings["size_divisor"]);
  const Filter filter = FilterOf(settings["interp"], Filter::kLinear);
  recipe.filter = filter;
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

void ScaleBy(double factor, Canvas& canvas) {
  canvas.Resize(canvas.size().width * factor, canvas.size().height * factor,
                Filter::kLinear);
}

void AddLongSideLimits(int least, int most, Recipe& recipe) {
  recipe.steps.emplace_back([=](Canvas& canvas) {
    const int side = std::max(canvas.size().width, canvas.size().height);
    ScaleBy(1.0 * std::min(std::max(side, least), most) / side, canvas);
  });
}

void AddShortSide(const Yaml& settings, Recipe& recipe) {
  settings.AllowOnly({"short_size", "max_size"});
  const double wanted = SideOf(settings["short_size"]);
  const double most = settings["max_size"].Number(kAnySide);
  recipe.steps.emplace_back([=](Canvas& canvas) {
    const Size size = canvas.size();
    const auto [low, high] = std::minmax(size.width, size.height);
    const bool fits = wanted / low * high <= most;
    ScaleBy((fits ? wanted : std::floor(most / high * low)) / low, canvas);
  });
}

}  // namespace

Recipe ReadPaddleSeg(const Yaml& description) {
  Recipe recipe{.is_for_paddlex = IsForPaddleX(description)};
  for (const Step& step : RequiredSteps(description["Deploy"], "transforms")) {
    const Yaml& settings = step.settings;
    if (step.name == "Resize") {
      AddResize(settings, recipe);
    } else if (step.name == "ResizeByLong") {
      settings.AllowOnly({"long_size"});
      const int side = SideOf(settings["long_size"]);
      AddLongSideLimits(side, side, recipe);
    } else if (step.name == "ResizeByShort") {
      AddShortSide(settings, recipe);
    } else if (step.name == "LimitLong") {
      settings.AllowOnly({"min_long", "max_long"});
      AddLongSideLimits(
          settings["min_long"] ? SideOf(settings["min_long"]) : 1,
          settings["max_long"] ? SideOf(settings["max_long"]) : kAnySide,
          recipe);
    } else if (step.name == "Padding") {
      RequireBytes(step, recipe);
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

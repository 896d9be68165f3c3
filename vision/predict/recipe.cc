#include "paddle_ops/vision/predict/recipe.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace paddle_ops::vision {
namespace {

[[noreturn]] void RefuseFilter(const Yaml& name) {
  name.Refuse(ErrorCode::kUnsupported, "the interpolation '", name.Text(),
              "' is not supported");
}

}  // namespace

bool IsForPaddleX(const Yaml& description) {
  return static_cast<bool>(description["Global"]["model_name"]);
}

std::vector<Step> RequiredSteps(const Yaml& parent, const char* key) {
  const Yaml list = parent[key];
  if (!list) list.Refuse(ErrorCode::kBadFile, key, " is missing");
  return StepsOf(list);
}

void RequireBytes(const Step& step, const Recipe& recipe) {
  if (recipe.is_normalized)
    step.place.Refuse(ErrorCode::kUnsupported, "the step '", step.name,
                      "' is not supported after the normalisation");
}

float JustAbove(double threshold) {
  constexpr float kMost = std::numeric_limits<float>::max();
  return std::nextafter(
      static_cast<float>(std::clamp<double>(threshold, -kMost, kMost)), kMost);
}

Filter FilterOf(const Yaml& name, Filter absent) {
  if (!name) return absent;
  const std::string word = name.Word();
  if (word == "0" || word == "nearest") return Filter::kNearest;
  if (word == "1" || word == "linear" || word == "bilinear")
    return Filter::kLinear;
  if (word == "2" || word == "cubic" || word == "bicubic")
    return Filter::kCubic;
  if (word == "3" || word == "area") return Filter::kArea;
  if (word == "4" || word == "lanczos" || word == "lanczos4")
    return Filter::kLanczos4;
  RefuseFilter(name);
}

Filter PillowFilterOf(const Yaml& name) {
  const std::string word = name ? name.Word() : "bilinear";
  if (word == "0" || word == "nearest") return Filter::kPillowNearest;
  if (word == "1" || word == "lanczos" || word == "lanczos4")
    return Filter::kPillowLanczos;
  if (word == "2" || word == "bilinear") return Filter::kPillowLinear;
  if (word == "3" || word == "bicubic") return Filter::kPillowCubic;
  RefuseFilter(name);
}

int CountOf(const Yaml& number) {
  const double count = number.Number();
  if (count < 1 || count > 1e9 || count != std::floor(count))
    number.Refuse(ErrorCode::kBadFile, "a count is a whole number from 1, not ",
                  number.Text());
  return static_cast<int>(count);
}

Size SizeOf(const Yaml& sides) {
  if (!sides.is_list()) return {SideOf(sides), SideOf(sides)};
  const std::vector<Yaml> items = sides.Items();
  if (items.size() != 2)
    sides.Refuse(ErrorCode::kBadFile, "a size has 2 sides, not ", items.size());
  return {SideOf(items[0]), SideOf(items[1])};
}

}  // namespace paddle_ops::vision

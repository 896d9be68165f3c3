#include <algorithm>

#include "paddle_ops/vision/predict/recipe.h"

namespace paddle_ops::vision {
namespace {

Filter FilterFor(const Yaml& settings) {
  const Filter filter = FilterOf(settings["interpolation"], Filter::kLinear);
  const Yaml backend = settings["backend"];
  if (!backend || backend.Text() == "cv2") return filter;
  if (backend.Text() != "pil" || filter == Filter::kArea)
    backend.Refuse(ErrorCode::kUnsupported,
                   "this interpolation of the backend '", backend.Text(),
                   "' is not supported");
  return filter == Filter::kNearest  ? Filter::kPillowNearest
         : filter == Filter::kLinear ? Filter::kPillowLinear
         : filter == Filter::kCubic  ? Filter::kPillowCubic
                                     : Filter::kPillowLanczos;
}

void AddResize(const Yaml& settings, Recipe& recipe) {
  settings.AllowOnly(
      {"size", "resize_short", "interpolation", "backend", "return_numpy"});
  const Filter filter = FilterFor(settings);
  if (settings["resize_short"]) {
    const double side = SideOf(settings["resize_short"]);
    recipe.steps.emplace_back([=](Canvas& canvas) {
      canvas.Scale(side / std::min(canvas.size().width, canvas.size().height),
                   filter);
    });
  } else {
    const Size size = SizeOf(settings["size"]);
    recipe.steps.emplace_back([=](Canvas& canvas) {
      canvas.Resize(size.width, size.height, filter);
    });
  }
}

void AddResult(const Step& step, Recipe& recipe) {
  constexpr int kEveryLabel = 1 << 30;
  const Yaml& settings = step.settings;
  if (step.name == "Topk") {
    const Yaml top = settings["topk"];
    recipe.top =
        !top ? 1
             : SideOf(top.is_list() && !top.Items().empty() ? top.Items().back()
                                                            : top);
  } else if (step.name == "MultiLabelThreshOutput") {
    recipe.top = kEveryLabel;
    recipe.min_score = settings["threshold"].Number(0.5);
  } else if (step.name == "main_indicator" || step.name == "SavePreLabel") {
    return;
  } else {
    step.Refuse();
  }
  recipe.labels = settings["label_list"].Texts();
}

}  // namespace

Recipe ReadPaddleClas(const Yaml& description) {
  Recipe recipe;
  for (const Step& step : StepsOf(description["PreProcess"]["transform_ops"])) {
    const Yaml& settings = step.settings;
    if (step.name == "DetResizeForTest" || step.name == "RecResizeImg" ||
        step.name.ends_with("LabelEncode")) {
      step.place.Refuse(ErrorCode::kUnsupported, "the step '", step.name,
                        "' is for OCR, which `paddle-ops ocr` runs");
    } else if (step.name == "DecodeImage") {
      const Yaml mode = settings["img_mode"];
      recipe.normalization.is_bgr =
          mode ? mode.Text() == "BGR" : !settings["to_rgb"].Flag(true);
    } else if (step.name == "ResizeImage") {
      AddResize(settings, recipe);
    } else if (step.name == "CropImage") {
      settings.AllowOnly({"size"});
      recipe.steps.emplace_back(
          [size = SizeOf(settings["size"])](Canvas& canvas) {
            canvas.CropCentre(size);
          });
    } else if (step.name == "NormalizeImage") {
      recipe.normalization = NormalizedImage(recipe.normalization, settings);
    } else if (step.name != "ToCHWImage") {
      step.Refuse();
    }
  }
  const Yaml result = description["PostProcess"];
  if (result["name"]) {
    AddResult({result["name"].Text(), result, result}, recipe);
  } else {
    for (const auto& [name, settings] : result.Entries())
      AddResult({name, settings, settings}, recipe);
  }
  return recipe;
}

}  // namespace paddle_ops::vision

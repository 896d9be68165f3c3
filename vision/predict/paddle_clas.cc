#include <algorithm>
#include <limits>

#include "paddle_ops/vision/predict/label_file.h"
#include "paddle_ops/vision/predict/recipe.h"

namespace paddle_ops::vision {
namespace {

Filter FilterFor(const Yaml& settings) {
  const Yaml backend = settings["backend"];
  if (!backend || backend.Word() == "cv2")
    return FilterOf(settings["interpolation"], Filter::kLinear);
  if (backend.Word() != "pil")
    backend.Refuse(ErrorCode::kUnsupported, "the backend '", backend.Text(),
                   "' is not supported");
  return PillowFilterOf(settings["interpolation"]);
}

void AddResize(const Yaml& settings, Recipe& recipe) {
  settings.AllowOnly(
      {"size", "resize_short", "interpolation", "backend", "return_numpy"});
  const Filter filter = FilterFor(settings);
  recipe.filter = filter;
  if (settings["resize_short"]) {
    const double side = SideOf(settings["resize_short"]);
    recipe.steps.emplace_back([=](Canvas& canvas) {
      const auto [width, height] = canvas.size();
      const double factor = side / std::min(width, height);
      canvas.Resize(width * factor, height * factor, filter);
    });
  } else {
    const Size size = SizeOf(settings["size"]);
    recipe.steps.emplace_back([=](Canvas& canvas) {
      canvas.Resize(size.width, size.height, filter);
    });
  }
}

// The toolkit's own files name a list in its source tree. Where that is absent
// it gives ids alone, and so do we.
std::vector<std::string> LabelsOf(const Yaml& settings) {
  const Yaml file = settings["class_id_map_file"];
  std::error_code ignored;
  if (!settings["label_list"] && file && exists(file.Path(), ignored))
    return ReadLabels(file.Path());
  return settings["label_list"].Texts();
}

void AddResult(const Step& step, Recipe& recipe) {
  const Yaml& settings = step.settings;
  if (step.name == "Topk") {
    Yaml top = settings["topk"];
    // Some exports have the list of ranks by which training was scored.
    if (top.is_list() && !top.Items().empty()) top = top.Items().back();
    recipe.top = top ? CountOf(top) : 1;
    recipe.labels = LabelsOf(settings);
  } else if (step.name == "MultiLabelThreshOutput") {
    recipe.top = std::numeric_limits<int>::max();
    recipe.min_score = JustAbove(settings["threshold"].Number(0.5));
    recipe.labels = LabelsOf(settings);
  } else if (step.name == "ThreshOutput") {
    recipe.second_class_threshold = settings["threshold"].Number(0);
    recipe.labels = LabelsOf(settings);
    if (settings["label_0"] || settings["label_1"])
      recipe.labels = {settings["label_0"].Text(), settings["label_1"].Text()};
  } else if (step.name != "SavePreLabel") {
    step.Refuse();
  }
}

}  // namespace

Recipe ReadPaddleClas(const Yaml& description) {
  Recipe recipe;
  for (const Step& step :
       RequiredSteps(description["PreProcess"], "transform_ops")) {
    const Yaml& settings = step.settings;
    if (step.name == "DetResizeForTest" || step.name == "RecResizeImg" ||
        step.name.ends_with("LabelEncode")) {
      step.place.Refuse(ErrorCode::kUnsupported, "the step '", step.name,
                        "' is for OCR, which `paddle-ops ocr` runs");
    } else if (step.name == "DecodeImage") {
      recipe.normalization.is_bgr = DecodesToBgr(settings);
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
  } else if (const Yaml main = result["main_indicator"]) {
    AddResult({main.Text(), result[main.Text()], main}, recipe);
  } else {
    for (const auto& [name, settings] : result.Entries())
      AddResult({name, settings, settings}, recipe);
  }
  return recipe;
}

}  // namespace paddle_ops::vision

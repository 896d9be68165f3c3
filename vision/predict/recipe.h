#ifndef PADDLE_OPS_VISION_PREDICT_RECIPE_H_
#define PADDLE_OPS_VISION_PREDICT_RECIPE_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/vision/description/steps.h"
#include "paddle_ops/vision/image/planes.h"
#include "paddle_ops/vision/predict/canvas.h"

namespace paddle_ops::vision {

// What a toolkit does around one model. It is immutable once it is read.
struct Recipe {
  // PaddleX reads the other toolkits' steps, with some habits of its own.
  bool is_for_paddlex = false;

  std::vector<std::function<void(Canvas&)>> steps;
  // It also serves a size that takes the place of the steps.
  Filter filter = Filter::kLinear;
  Normalization normalization;
  // Whether a step has normalised the picture so far.
  bool is_normalized = false;
  // Zeros then bring the input to this size, and to multiples of the stride.
  Size least_input;
  int stride = 1;

  std::vector<std::string> labels;
  // The toolkits accept a description with too few or too many labels.
  bool names_every_class = false;
  int top = 5;
  // Boxes need 0.5 by default, and labels nothing.
  std::optional<float> min_score;
  // Of two classes, the second is the answer if it has this score.
  std::optional<float> second_class_threshold;
  // For a detector that was exported without its suppression of overlaps.
  float nms_threshold = 0.5F;
  int most_boxes = 1000;
  std::vector<int> strides;
};

// It follows the model's name in an error.
inline constexpr std::string_view kLacksDescription =
    " has no inference.yml, infer_cfg.yml or deploy.yaml to say how "
    "pictures are prepared; give --description=FILE, or --mean and "
    "--std, which for most models are --mean=0.485,0.456,0.406 "
    "--std=0.229,0.224,0.225";

// These read the description that each toolkit exports.
Recipe ReadPaddleClas(const Yaml& description);
Recipe ReadPaddleDetection(const Yaml& description);
Recipe ReadPaddleSeg(const Yaml& description);

// Only PaddleX's exports name the model.
bool IsForPaddleX(const Yaml& description);
// The steps under a key. A description without them has been cut short.
std::vector<Step> RequiredSteps(const Yaml& parent, const char* key);
// Throws if a step that paints pixels comes after the normalisation.
void RequireBytes(const Step& step, const Recipe& recipe);
// The toolkits keep what scores more than a threshold.
float JustAbove(double threshold);

// A filter by its name or its number, which differs between the two libraries.
Filter FilterOf(const Yaml& name, Filter absent);
Filter PillowFilterOf(const Yaml& name);
// A whole number, at least 1.
int CountOf(const Yaml& number);
// One number for both sides, or a width and then a height.
Size SizeOf(const Yaml& sides);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_PREDICT_RECIPE_H_

#include "paddle_ops/vision/picture_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "paddle_ops/vision/network.h"
#include "paddle_ops/vision/predict/label_file.h"
#include "paddle_ops/vision/predict/results.h"

namespace paddle_ops::vision {
namespace {

enum class Task { kClassify, kDetect, kSegment };

constexpr size_t kNoInput = -1;

// The picture goes to the input that is not one of a detector's sizes.
size_t PictureInput(const Network& network) {
  size_t found = kNoInput;
  for (size_t i = 0; i < network.inputs().size(); ++i) {
    const std::string& name = network.inputs()[i].name;
    if (name == "scale_factor" || name == "im_shape" || name == "im_size" ||
        name == "im_info")
      continue;
    if (found != kNoInput)
      Fail(ErrorCode::kUnsupported, "the model has the inputs '",
           network.inputs()[found].name, "' and '", name,
           "', and only one can be a picture");
    found = i;
  }
  Require(found != kNoInput && !network.outputs().empty(),
          "the model has no input for a picture, or no output");
  const VarDesc& input = network.inputs()[found];
  Require(!input.dims || (input.dims->size() == 4 &&
                          (network.DeclaredSize(found, 1) == 0 ||
                           network.DeclaredSize(found, 1) == 3)),
          "the input '", input.name, "' does not take three planes of colour");
  return found;
}

// For a model with no description, its first output tells.
Task TaskOf(const Network& network) {
  const VarDesc& output = network.outputs()[0];
  if (network.inputs().size() > 1 || output.lod_level > 0) return Task::kDetect;
  const bool is_a_map =
      output.dims && output.dims->size() >= 3 && output.dims->back() != 1;
  return is_a_map ? Task::kSegment : Task::kClassify;
}

std::pair<Task, Recipe> Describe(const Yaml& description) {
  if (description["Preprocess"])
    return {Task::kDetect, ReadPaddleDetection(description)};
  if (description["Deploy"])
    return {Task::kSegment, ReadPaddleSeg(description)};
  if (!description["PreProcess"])
    description.Refuse(ErrorCode::kBadFile,
                       "it has none of PreProcess, Preprocess and Deploy");
  return {Task::kClassify, ReadPaddleClas(description)};
}

void StretchTo(Size size, Recipe& recipe) {
  Require(size.width > 0 && size.height > 0, "a size must be positive");
  recipe.least_input = {};
  recipe.steps = {[size, filter = recipe.filter](Canvas& canvas) {
    canvas.Resize(size.width, size.height, filter);
  }};
}

void Override(const PictureSettings& settings, Task task, Recipe& recipe) {
  if (settings.size)
    StretchTo({(*settings.size)[0], (*settings.size)[1]}, recipe);
  Require(settings.mean.has_value() == settings.deviation.has_value(),
          "give both the mean and the std, or neither");
  if (settings.mean && settings.deviation) {
    for (int c = 0; c < 3; ++c)
      Require(std::isfinite((*settings.mean)[c]) &&
                  std::isnormal((*settings.deviation)[c]),
              "the mean and the std must be finite, and the std must not be 0");
    recipe.normalization = Normalization{recipe.normalization.is_bgr}.Then(
        1 / 255.0, *settings.mean, *settings.deviation);
  }
  if (settings.bgr) recipe.normalization.is_bgr = *settings.bgr;
  if (!settings.labels.empty()) {
    recipe.labels = ReadLabels(settings.labels);
    recipe.names_every_class = true;
  }
  if (settings.top) {
    Require(task == Task::kClassify, "top is only for classifiers");
    Require(*settings.top > 0, "top must be positive");
    recipe.top = *settings.top;
    recipe.second_class_threshold.reset();
  }
  if (settings.min_score) {
    Require(task != Task::kSegment, "min_score is not for segmenters");
    Require(std::isfinite(*settings.min_score), "min_score must be finite");
    recipe.min_score = settings.min_score;
  }
}

// What a detector is told about the picture, so that it can give its boxes in
// the pixels of the original.
Tensor SizeInput(const VarDesc& input, const Sizes& sizes) {
  const auto& [original, content, padded, scale_x, scale_y] = sizes;
  // Before release 2.0 of PaddleDetection, two of the inputs were longer.
  const int64_t length =
      input.dims && !input.dims->empty() ? input.dims->back() : 2;
  Reals values = {1.0 * original.height, 1.0 * original.width};
  if (input.name == "scale_factor") {
    values = length == 4 ? Reals{scale_x, scale_y, scale_x, scale_y}
                         : Reals{scale_y, scale_x};
  } else if (input.name == "im_info") {
    values = {1.0 * padded.height, 1.0 * padded.width, scale_x};
  } else if (input.name == "im_shape" && length == 3) {
    values.push_back(1);
  } else if (input.name == "im_shape") {
    values = {1.0 * content.height, 1.0 * content.width};
  }
  return Tensor::Of<double>({1, std::ssize(values)}, values).Cast(input.dtype);
}

}  // namespace

struct PictureModel::State {
  State(const std::filesystem::path& model, const Options& options)
      : pool(options.pool), network(model, options) {}

  std::shared_ptr<ThreadPool> pool;
  Network network;
  size_t picture_input = PictureInput(network);
  Task task = TaskOf(network);
  Recipe recipe;
};

PictureModel::PictureModel(const std::filesystem::path& model,
                           const PictureSettings& settings,
                           const Options& options) {
  const Yaml description = settings.description.empty()
                               ? LoadDescription(model)
                               : Yaml::Load(settings.description);
  std::optional<std::pair<Task, Recipe>> described;
  if (description) described = Describe(description);
  const auto state = std::make_shared<State>(model, WithPool(options));
  if (described) {
    std::tie(state->task, state->recipe) = std::move(*described);
  } else {
    Require(settings.mean.has_value(), "'", model.string(), "'",
            kLacksDescription);
  }
  const Size declared = {state->network.DeclaredSize(state->picture_input, 3),
                         state->network.DeclaredSize(state->picture_input, 2)};
  if (state->recipe.steps.empty() && declared.width > 0 && declared.height > 0)
    StretchTo(declared, state->recipe);
  Override(settings, state->task, state->recipe);
  // The mistake is then told once, and not for each picture.
  const auto& scores = state->network.outputs()[0].dims;
  if (state->task == Task::kClassify && scores && scores->size() == 2 &&
      scores->back() > 0)
    CheckLabels(scores->back(), state->recipe);
  state_ = state;
}

Prediction PictureModel::Predict(const Picture& picture) const {
  CheckPicture(picture);
  const auto& [pool, network, picture_input, task, recipe] = *state_;
  Canvas canvas(picture);
  for (const auto& step : recipe.steps) step(canvas);
  const Sizes sizes = canvas.Finish(recipe.least_input, recipe.stride);
  std::vector<Tensor> inputs;
  for (const VarDesc& input : network.inputs())
    inputs.push_back(inputs.size() != picture_input
                         ? SizeInput(input, sizes)
                         : ToPlanes(canvas.picture(), recipe.normalization,
                                    sizes.input.width, sizes.input.height));
  const std::vector<Tensor> outputs = network.Run(std::move(inputs));

  Prediction prediction{picture.width, picture.height};
  if (task == Task::kClassify) {
    prediction.result = ToLabels(outputs[0], recipe);
  } else if (task == Task::kSegment) {
    prediction.result = ToMask(outputs[0], sizes, recipe);
  } else {
    // A detector that is told no size cannot know the pixels of the original.
    const bool is_told = network.inputs().size() > 1;
    prediction.result = ToBoxes(
        outputs, is_told ? BoxUnits::kOriginalPixels : BoxUnits::kInputSides,
        sizes, recipe);
  }
  return prediction;
}

const std::shared_ptr<ThreadPool>& PictureModel::pool() const {
  return state_->pool;
}

}  // namespace paddle_ops::vision

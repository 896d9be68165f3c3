#include "paddle_ops/vision/text/recognizer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "paddle_ops/vision/description/steps.h"
#include "paddle_ops/vision/image/warp.h"
#include "paddle_ops/vision/text/ctc.h"
#include "paddle_ops/vision/text/dictionary.h"

namespace paddle_ops::vision {
namespace {

// A frame is 4 or 8 pixels wide.
constexpr int kGrain = 8;
constexpr int kLeastWidth = 64;
constexpr int kPadding = 8;
constexpr int kWindowOverlap = 128;
constexpr float kLongestLine = 1 << 20;

}  // namespace

Recognizer::Recognizer(Predictor predictor, const std::filesystem::path& model,
                       const std::filesystem::path& dictionary)
    : network_(std::move(predictor)) {
  const Yaml description = LoadDescription(model);
  Describe(description);
  if (const int declared = network_.DeclaredSize(0, 2)) height_ = declared;
  const auto& outputs = network_.outputs();
  Require(
      !outputs.empty() && (!outputs[0].dims || outputs[0].dims->size() == 3),
      "'", model.string(), "' is not a text recogniser");
  // A run tells the number of classes where the file does not declare it.
  const int64_t count = outputs[0].dims && outputs[0].dims->back() > 0
                            ? outputs[0].dims->back()
                            : Run(Picture(1, height_), kLeastWidth).dim(2);
  classes_ = (dictionary.empty() ? Dictionary::Of(model, description)
                                 : Dictionary(dictionary))
                 .Classes(count);
}

Recognizer::Recognizer(Predictor predictor, const Recognizer& origin,
                       std::vector<std::string> classes)
    : network_(std::move(predictor)),
      normalization_(origin.normalization_),
      height_(origin.height_),
      classes_(std::move(classes)) {}

void Recognizer::Describe(const Yaml& description) {
  const Yaml decoder = description["PostProcess"]["name"];
  if (decoder && !decoder.Text().ends_with("CTCLabelDecode"))
    decoder.Refuse(ErrorCode::kUnsupported,
                   "a text recogniser needs CTCLabelDecode, not '",
                   decoder.Text(), "'");
  for (const Step& step : StepsOf(description["PreProcess"]["transform_ops"])) {
    if (step.name == "DecodeImage") {
      const Yaml mode = step.settings["img_mode"];
      normalization_.is_bgr = !mode || mode.Text() != "RGB";
    } else if (step.name == "RecResizeImg" || step.name == "SVTRRecResizeImg") {
      const std::vector<Yaml> shape = step.settings["image_shape"].Items();
      if (shape.size() == 3) height_ = SideOf(shape[1]);
    } else if (step.name != "KeepKeys" && !step.name.ends_with("LabelEncode")) {
      step.Refuse();
    }
  }
}

int Recognizer::WidthOf(const Crop& crop) const {
  return static_cast<int>(
      std::clamp(std::ceil(crop.aspect * height_), 1.0F, kLongestLine));
}

int Recognizer::Padded(int width) {
  return std::max(kLeastWidth,
                  (width + kPadding + kGrain - 1) / kGrain * kGrain);
}

Tensor Recognizer::Input(const Picture& line, int padded) const {
  return ToPlanes(line, normalization_, padded, height_);
}

int64_t Recognizer::FramesIn(int padded) const {
  return Run(Picture(1, height_), padded).dim(1);
}

Tensor Recognizer::Run(const Picture& line, int width) const {
  Tensor output = network_.RunOne(Input(line, width));
  Require(output.rank() == 3 && output.dim(0) == 1 &&
              (classes_.empty() || output.dim(2) == std::ssize(classes_)),
          "the recogniser gives ", output,
          ", which is not the probabilities of each frame");
  return output;
}

TextLine Recognizer::Read(const Picture& picture, const Crop& crop) const {
  const RotatedRect& rect = crop.rect;
  const int width = WidthOf(crop);
  std::vector<Frame> frames;
  for (int kept = 0; kept < width;) {
    const int begin = std::max(0, kept - kWindowOverlap);
    const int end = std::min(width, begin + kWindow);
    RotatedRect window = rect;
    window.length = rect.length * (end - begin) / width;
    window.centre = rect.centre + rect.length * (begin + end - width) /
                                      (2 * width) * rect.direction;
    const int padded = Padded(end - begin);
    const Tensor output =
        Run(Warp(picture, window, end - begin, height_), padded);
    const float* probabilities = output.data<float>();
    const int limit = end == width ? begin + padded : end - kWindowOverlap;
    for (int64_t i = 0; i < output.dim(1); ++i) {
      const float x = begin + (i + 0.5F) * padded / output.dim(1);
      if (x >= kept && x < limit)
        frames.push_back(Likeliest(
            {probabilities + i * classes_.size(), classes_.size()}, x / width));
    }
    kept = limit;
  }
  TextLine line = DecodeCtc(frames, classes_);
  line.box = rect.Corners();
  return line;
}

}  // namespace paddle_ops::vision

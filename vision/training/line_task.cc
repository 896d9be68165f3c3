// The training of a text recogniser.

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <utility>

#include "paddle_ops/vision/description/yaml_text.h"
#include "paddle_ops/vision/image/warp.h"
#include "paddle_ops/vision/text/ctc.h"
#include "paddle_ops/vision/text/dictionary.h"
#include "paddle_ops/vision/text/recognizer.h"
#include "paddle_ops/vision/training/task.h"
#include "paddle_ops/vision/training/variation.h"

namespace paddle_ops::vision {
namespace {

using Texts = std::vector<std::string>;

// PaddleOCR and RapidOCR pad each line to at least this.
constexpr int kCustomaryWidth = 320;
// Other pictures stay as they are, which is how they will be read.
constexpr float kVariedShare = 0.7F;

std::string Describe(const Yaml& origin, int height, const Texts& symbols) {
  const std::string preparation =
      origin["PreProcess"] ? YamlValue(origin["PreProcess"], 1)
                           : StrCat(R"(
  transform_ops:
    - DecodeImage: {channel_first: false, img_mode: BGR}
    - RecResizeImg: {image_shape: [3, )",
                                    height, ", ", kCustomaryWidth, "]}\n");
  return StrCat(OtherEntries(origin), "PreProcess:", preparation,
                "PostProcess:\n  name: CTCLabelDecode\n  character_dict:",
                YamlValue(symbols, 2));
}

class LineTask final : public TrainingTask {
 public:
  // As for `ocr`, a dictionary describes a model that has none of its own.
  LineTask(Predictor model, const TaskSettings& settings,
           const Yaml& description, bool has_own)
      : origin_(std::move(model), settings.model,
                has_own ? Dictionary::OwnBeside(settings.model, description,
                                                settings.dictionary)
                        : settings.dictionary),
        classes_(has_own && !settings.dictionary.empty()
                     ? Dictionary(settings.dictionary).NewClasses()
                     : origin_.classes()),
        encoder_(classes_) {
    outline_ = {.reads_text = true,
                .customary_width = kCustomaryWidth,
                .old_classes = std::ssize(origin_.classes())};
    const CtcEncoder old(origin_.classes());
    for (const std::string& symbol : classes_)
      outline_.origins.push_back(old.Find(symbol));
    if (classes_ == origin_.classes())
      std::iota(outline_.origins.begin(), outline_.origins.end(), 0);
    // Every reader adds the blank and the last space.
    const Texts symbols(classes_.begin() + 1,
                        classes_.end() - (classes_.back() == " " ? 1 : 0));
    outline_.files = {
        {"inference.yml", Describe(description, origin_.height(), symbols)},
        {"dict.txt", StrJoin(symbols, "\n") + '\n'}};
  }

  std::vector<int64_t> Encode(const std::string& label) const override {
    return encoder_.Encode(label);
  }

  int Measure(const Picture& picture,
              const std::vector<int64_t>& classes) const override {
    const int width = origin_.WidthOf(Crop(WholeOf(picture)));
    Require(width <= Recognizer::kWindow, "it is more than ",
            Recognizer::kWindow / origin_.height(),
            " times as wide as high; cut it into shorter lines");
    const int padded = Recognizer::Padded(width);
    const int64_t frames = FramesIn(padded);
    Require(FramesFor(classes) <= frames, "the label is too long: it needs ",
            FramesFor(classes), " frames, and the model makes ", frames,
            " of these ", picture.width, "x", picture.height, " pixels");
    return padded;
  }

  Tensor Prepare(const Picture& picture, int padded,
                 std::optional<uint64_t> seed) const override {
    Variation variation(seed.value_or(0));
    const bool varies = seed && variation.Between(0, 1) < kVariedShare;
    Crop crop(WholeOf(picture));
    if (varies) {
      crop.rect = variation.OfLine(crop.rect);
      crop.aspect *= variation.Between(0.8F, 1.15F);
    }
    Picture line =
        Warp(picture, crop.rect, std::min(origin_.WidthOf(crop), padded),
             origin_.height());
    if (varies) variation.Relight(line);
    return origin_.Input(line, padded);
  }

  Reader ReaderWith(Predictor trained) const override {
    return
        [recognizer = std::make_shared<Recognizer>(
             std::move(trained), origin_, classes_)](const Picture& picture) {
          return recognizer->Read(picture, Crop(WholeOf(picture))).text;
        };
  }

 private:
  int64_t FramesIn(int padded) const {
    const std::lock_guard lock(mutex_);
    int64_t& frames = frames_[padded];
    if (frames == 0) frames = origin_.FramesIn(padded);
    return frames;
  }

  Recognizer origin_;
  Texts classes_;
  CtcEncoder encoder_;
  mutable std::mutex mutex_;
  mutable std::map<int, int64_t> frames_;
};

}  // namespace

std::unique_ptr<TrainingTask> LineTaskOf(Predictor model,
                                         const TaskSettings& settings) {
  const PictureSettings& given = settings.picture;
  Require(given.description.empty() && given.labels.empty() && !given.size &&
              !given.mean && !given.deviation && !given.bgr,
          "--description, --labels, --size, --mean, --std and --bgr are for "
          "classifiers, and this is a text recogniser");
  const Yaml description = LoadDescription(settings.model);
  return std::make_unique<LineTask>(
      std::move(model), settings, description,
      Dictionary::ComesWith(settings.model, description));
}

}  // namespace paddle_ops::vision

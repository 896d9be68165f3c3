#include "paddle_ops/vision/ocr.h"

#include <optional>

#include "paddle_ops/vision/text/page_reader.h"

namespace paddle_ops::vision {

struct Ocr::Models {
  std::shared_ptr<ThreadPool> pool;
  float min_score = 0;
  std::optional<Detector> detector;
  std::optional<Recognizer> recognizer;
  std::optional<TurnClassifier> classifier;
};

Ocr::Ocr(const OcrSettings& settings, const Options& options) {
  Require(!settings.rec.empty(), "OCR needs a recogniser");
  Require(settings.min_score >= 0 && settings.min_score <= 1,
          "min_score must be from 0 to 1");
  const Options shared = WithPool(options);
  // Lines are read side by side, each on one thread.
  Options single = options;
  single.pool = nullptr;
  single.threads = 1;
  const auto models = std::make_shared<Models>();
  models->pool = shared.pool;
  models->min_score = settings.min_score;
  shared.pool->ParallelFor(2, [&](int64_t task, int) {
    if (task == 0) {
      models->recognizer.emplace(settings.rec, settings.dictionary, single);
      return;
    }
    if (!settings.det.empty()) models->detector.emplace(settings.det, shared);
    if (!settings.cls.empty()) models->classifier.emplace(settings.cls, single);
  });
  models_ = models;
}

TextPage Ocr::Read(const Picture& picture) const {
  CheckPicture(picture);
  const Models& models = *models_;
  return {picture.width, picture.height,
          ReadPage(picture, models.detector ? &*models.detector : nullptr,
                   *models.recognizer,
                   models.classifier ? &*models.classifier : nullptr,
                   models.min_score, *models.pool)};
}

const std::shared_ptr<ThreadPool>& Ocr::pool() const { return models_->pool; }

}  // namespace paddle_ops::vision

#ifndef PADDLE_OPS_VISION_OCR_H_
#define PADDLE_OPS_VISION_OCR_H_

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "paddle_ops/framework/api/options.h"
#include "paddle_ops/platform/export.h"
#include "paddle_ops/vision/picture.h"

namespace paddle_ops::vision {

struct Word {
  std::string text;
  // Where it lies along its line, which runs from 0 to 1.
  float begin = 0;
  float end = 1;
};

struct TextLine {
  // It is UTF-8.
  std::string text;
  // The mean probability of its symbols.
  float score = 0;
  Quad box;
  // The parts of `text` between spaces.
  std::vector<Word> words;
  // Whether each symbol is all but certain in one of its frames. `score` counts
  // only the first, which may catch no more than the symbol's edge.
  bool is_certain = false;
};

struct TextPage {
  int width = 0;
  int height = 0;
  // They are in reading order.
  std::vector<TextLine> lines;
};

struct OcrSettings {
  // The detector. Without one, a whole picture is one line.
  std::filesystem::path det;
  // The recogniser.
  std::filesystem::path rec;
  // The classifier that finds lines which are upside down. Without one, the
  // recogniser tries doubtful lines both ways.
  std::filesystem::path cls;
  // A symbol on each line, or YAML. By default it is in the recogniser's
  // folder.
  std::filesystem::path dictionary;
  // Lines that score less are left out.
  float min_score = 0.5F;
};

// Finds and reads the text of pictures with PP-OCR models. Thread-safe; copies
// share the models.
class PADDLE_OPS_API Ocr {
 public:
  explicit Ocr(const OcrSettings& settings, const Options& options = {});

  // The result does not depend on the number of threads.
  TextPage Read(const Picture& picture) const;

  // The threads that it computes on, for a PageQueue.
  const std::shared_ptr<ThreadPool>& pool() const;

 private:
  struct Models;

  std::shared_ptr<const Models> models_;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_OCR_H_

#ifndef PADDLE_OPS_VISION_TEXT_RECOGNIZER_H_
#define PADDLE_OPS_VISION_TEXT_RECOGNIZER_H_

#include <filesystem>
#include <string>
#include <vector>

#include "paddle_ops/vision/description/yaml.h"
#include "paddle_ops/vision/image/geometry.h"
#include "paddle_ops/vision/image/planes.h"
#include "paddle_ops/vision/network.h"
#include "paddle_ops/vision/ocr.h"
#include "paddle_ops/vision/text/crop.h"

namespace paddle_ops::vision {

// Reads one line at a time with a CTC model, at the line's own width, so that
// it computes next to no padding. Thread-safe.
class Recognizer {
 public:
  // A longer line is read in windows, which bounds the memory.
  static constexpr int kWindow = 3200;

  // An empty `dictionary` is the model's own.
  Recognizer(const std::filesystem::path& model,
             const std::filesystem::path& dictionary, const Options& options)
      : Recognizer(Predictor::Load(model, options), model, dictionary) {}
  // `predictor` runs the model that is at that path.
  Recognizer(Predictor predictor, const std::filesystem::path& model,
             const std::filesystem::path& dictionary);
  // For weights that were trained from those of `origin`.
  Recognizer(Predictor predictor, const Recognizer& origin,
             std::vector<std::string> classes);

  TextLine Read(const Picture& picture, const Crop& crop) const;

  // The rest is for training, which must show lines as Read() does.
  const std::vector<std::string>& classes() const { return classes_; }
  int height() const { return height_; }
  // The width of a crop at that height.
  int WidthOf(const Crop& crop) const;
  // The width of the input that holds a line of this one.
  static int Padded(int width);
  Tensor Input(const Picture& line, int padded) const;
  // It runs the model to find out.
  int64_t FramesIn(int padded) const;

 private:
  void Describe(const Yaml& description);
  // The probabilities of each class in each frame.
  Tensor Run(const Picture& line, int width) const;

  Network network_;
  Normalization normalization_ =
      Normalization{.is_bgr = true}.Then(1 / 255.0, kHalves, kHalves);
  int height_ = 48;
  std::vector<std::string> classes_;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_RECOGNIZER_H_

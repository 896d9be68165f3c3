#ifndef PADDLE_OPS_VISION_PICTURE_MODEL_H_
#define PADDLE_OPS_VISION_PICTURE_MODEL_H_

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "paddle_ops/framework/api/options.h"
#include "paddle_ops/platform/export.h"
#include "paddle_ops/vision/picture.h"

namespace paddle_ops::vision {

struct Label {
  int id = 0;
  // It is the id in digits if the model has no name for it.
  std::string name;
  // It is as the model gives it: a logit, if the model has no softmax.
  float score = 0;
};

struct Box {
  Label label;
  // They are those of an upright rectangle unless `is_rotated`.
  Quad corners;
  bool is_rotated = false;
};

struct Mask {
  // The class of each pixel, by rows.
  std::vector<uint16_t> ids;
  // The classes that occur. A score is the share of the pixels.
  std::vector<Label> labels;
};

struct Prediction {
  // These are the picture's, and the mask's.
  int width = 0;
  int height = 0;
  // The best comes first, but for boxes that the model puts in reading order.
  std::variant<std::vector<Label>, std::vector<Box>, Mask> result;
};

// What is set here takes the place of what the description says.
struct PictureSettings {
  // By default it is the inference.yml, infer_cfg.yml or deploy.yaml beside the
  // model. A model with none needs `mean` and `deviation`.
  std::filesystem::path description;
  // A file with the name of a class on each line, alone or after its id.
  std::filesystem::path labels;
  // The width and the height to which pictures are stretched.
  std::optional<std::array<int, 2>> size;
  // These apply to channels that run from 0 to 1.
  std::optional<std::array<double, 3>> mean;
  std::optional<std::array<double, 3>> deviation;
  // Whether the model takes blue first.
  std::optional<bool> bgr;
  // The most labels that a classifier gives.
  std::optional<int> top;
  // The least score of a box or of a label.
  std::optional<float> min_score;
};

// A classifier, an object detector or a segmenter, with the steps that its
// toolkit takes before and after it. Thread-safe; copies share the model.
class PADDLE_OPS_API PictureModel {
 public:
  explicit PictureModel(const std::filesystem::path& model,
                        const PictureSettings& settings = {},
                        const Options& options = {});

  Prediction Predict(const Picture& picture) const;

  // The threads that it computes on, for a PageQueue.
  const std::shared_ptr<ThreadPool>& pool() const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_PICTURE_MODEL_H_

// What `train --data` needs of pictures. This header is not installed.

#ifndef PADDLE_OPS_VISION_TRAINING_TASK_H_
#define PADDLE_OPS_VISION_TRAINING_TASK_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "paddle_ops/framework/api/predictor.h"
#include "paddle_ops/platform/export.h"
#include "paddle_ops/vision/picture_model.h"

namespace paddle_ops::vision {

struct TaskSettings {
  // The file of the program, beside which its description is.
  std::filesystem::path model;
  // The symbols or the classes that the trained model is to have.
  std::filesystem::path dictionary;
  // The rest is for a classifier. Without a `dictionary`, its classes are the
  // labels of VisitSamples(data, left_out).
  std::filesystem::path data;
  std::filesystem::path left_out;
  PictureSettings picture;
};

// Turns labelled pictures into a model's inputs, as `ocr` or `predict` will
// once it is trained. Thread-safe.
class PADDLE_OPS_API TrainingTask {
 public:
  struct Outline {
    // Whether a label is a text. Otherwise it is the name of a class.
    bool reads_text = false;
    // Other programs pad a narrower input to this width, where we do not.
    int customary_width = 0;
    // The number of classes before training.
    int64_t old_classes = 0;
    // For each class of the trained model, its old number, or -1 if it is new.
    std::vector<int64_t> origins;
    // The names and contents of the files that belong beside the trained model.
    std::map<std::string, std::string> files;
  };
  // It gives a picture's label, and is thread-safe.
  using Reader = std::function<std::string(const Picture&)>;

  // Throws unless the model is a CTC recogniser or a classifier.
  static std::unique_ptr<TrainingTask> Of(Predictor model,
                                          const TaskSettings& settings);
  virtual ~TrainingTask() = default;

  const Outline& outline() const { return outline_; }

  // The classes that a label stands for. Throws if it has unknown ones.
  virtual std::vector<int64_t> Encode(const std::string& label) const = 0;
  // The width of the picture's input. Throws if the model cannot learn to give
  // these classes for it.
  virtual int Measure(const Picture& picture,
                      const std::vector<int64_t>& classes) const = 0;
  // A batch of one, of a `width` that is at least the measured one. With a
  // seed, the picture is varied.
  virtual Tensor Prepare(const Picture& picture, int width,
                         std::optional<uint64_t> seed) const = 0;
  // The reader borrows this task.
  virtual Reader ReaderWith(Predictor trained) const = 0;

 protected:
  Outline outline_;
};

// Of() chooses between these.
std::unique_ptr<TrainingTask> LineTaskOf(Predictor model,
                                         const TaskSettings& settings);
std::unique_ptr<TrainingTask> ClassTaskOf(Predictor model,
                                          const TaskSettings& settings);

// How a reading differs from its label, in characters.
struct Misreading {
  int64_t edits = 0;
  int64_t length = 0;
};
PADDLE_OPS_API Misreading Compare(const std::string& reading,
                                  const std::string& label);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TRAINING_TASK_H_

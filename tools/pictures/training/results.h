#ifndef PADDLE_OPS_TOOLS_PICTURES_TRAINING_RESULTS_H_
#define PADDLE_OPS_TOOLS_PICTURES_TRAINING_RESULTS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "tools/pictures/training/history.h"
#include "tools/pictures/training/last_layer.h"
#include "tools/runner/training_folder.h"

namespace paddle_ops::runner {

// Keeps the best model so far in the output folder, with its description and
// its curves. It borrows the trainer, the change and the folder. Not
// thread-safe.
class Results {
 public:
  struct Settings {
    int64_t epochs = 0;
    int64_t per_epoch = 0;
    // The names and contents of the files that describe the model.
    std::map<std::string, std::string> files;
    // If it is empty, the latest weights count as the best.
    std::function<Score(Model)> validate;
  };

  Results(const Trainer& trainer, const ClassChange& change,
          const TrainingFolder& folder, Settings settings);

  // The model with the trainer's weights.
  Model Latest() const { return change_.FromTrained(trainer_.Export()); }
  // The files that it writes, but for the model's and the checkpoint.
  Strings Names() const;
  // Starts at the trainer's step, and completes what a killed run left undone.
  void Begin();

  void AddLoss(double loss) {
    history_.losses.push_back(static_cast<float>(loss));
  }
  void SaveCurves() const;
  // Judges the trainer's weights. Returns their score as the end of a line.
  std::string EndEpoch();
  // Prints which weights were kept.
  void Report() const;

 private:
  void Keep(const Model& model) const;

  const Trainer& trainer_;
  const ClassChange& change_;
  const TrainingFolder& folder_;
  Settings settings_;
  History history_;
  // The score of the model in the folder.
  std::optional<Score> best_;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_TRAINING_RESULTS_H_

#ifndef PADDLE_OPS_TOOLS_PICTURES_TRAINING_HISTORY_H_
#define PADDLE_OPS_TOOLS_PICTURES_TRAINING_HISTORY_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace paddle_ops::runner {

// How a model does on the validation set.
struct Score {
  bool IsWorseThan(const Score& other) const {
    return accuracy != other.accuracy ? accuracy < other.accuracy
                                      : edit_distance > other.edit_distance;
  }
  // Such as "accuracy 97.50%, edit distance 0.0042".
  std::string Text() const;

  // The share of the pictures that get exactly their label.
  double accuracy = 0;
  // For texts, the edits that mend them for each character of the labels.
  std::optional<double> edit_distance;
};

// What the chart shows. The weights that are kept never depend on it.
struct History {
  // What the file has of the first `steps`. If it is lost or damaged, those
  // steps have no loss.
  static History Load(const std::filesystem::path& file, int64_t steps,
                      int64_t per_epoch);
  std::string Json() const;

  // One for each step, and NaN where it is not known.
  std::vector<float> losses;
  // By the epochs that were done, from 0.
  std::map<int64_t, Score> scores;
  // The epoch whose weights are in the folder, if there is validation.
  std::optional<int64_t> kept;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_TRAINING_HISTORY_H_

#include <algorithm>
#include <cmath>
#include <numeric>

#include "paddle_ops/vision/predict/results.h"

namespace paddle_ops::vision {

Label LabelOf(int64_t id, float score, const Recipe& recipe) {
  const bool has_name = id >= 0 && id < std::ssize(recipe.labels);
  return {static_cast<int>(id), has_name ? recipe.labels[id] : StrCat(id),
          score};
}

void CheckLabels(int64_t classes, const Recipe& recipe) {
  Require(!recipe.names_every_class || std::ssize(recipe.labels) == classes,
          "the classifier has ", classes, " classes, but there are ",
          recipe.labels.size(), " labels");
}

std::vector<Label> ToLabels(const Tensor& output, const Recipe& recipe) {
  Require(output.rank() == 1 ||
              (output.rank() > 1 && output.numel() == output.dim(1)) ||
              (output.rank() > 1 && output.numel() == output.dim(-1)),
          "the classifier gives ", output, ", which is not a row of scores");
  const std::vector<float> scores = output.ToVector<float>();
  Require(
      !scores.empty() &&
          std::ranges::all_of(scores, [](float x) { return std::isfinite(x); }),
      "the classifier gives no finite scores");
  CheckLabels(std::ssize(scores), recipe);
  if (recipe.second_class_threshold) {
    Require(scores.size() == 2, "ThreshOutput needs 2 classes, not ",
            scores.size());
    const Label label = scores[1] < *recipe.second_class_threshold
                            ? LabelOf(0, 1 - scores[1], recipe)
                            : LabelOf(1, scores[1], recipe);
    if (label.score < recipe.min_score.value_or(label.score)) return {};
    return {label};
  }
  std::vector<int64_t> ids(scores.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::stable_sort(ids, std::greater(),
                           [&](int64_t id) { return scores[id]; });
  std::vector<Label> labels;
  for (const int64_t id : ids) {
    if (std::ssize(labels) == recipe.top ||
        scores[id] < recipe.min_score.value_or(scores[id]))
      break;
    labels.push_back(LabelOf(id, scores[id], recipe));
  }
  return labels;
}

}  // namespace paddle_ops::vision

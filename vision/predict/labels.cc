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

std::vector<Label> ToLabels(const Tensor& output, const Recipe& recipe) {
  std::vector<float> scores = output.ToVector<float>();
  Require(
      !scores.empty() &&
          std::ranges::all_of(scores, [](float x) { return std::isfinite(x); }),
      "the classifier gives no finite scores");
  Require(recipe.labels.empty() || recipe.labels.size() == scores.size(),
          "the classifier has ", scores.size(), " classes, but there are ",
          recipe.labels.size(), " labels");
  // A model that was exported without its softmax gives logits.
  const auto [least, most] = std::ranges::minmax(scores);
  if (least < 0 || most > 1) {
    float sum = 0;
    for (float& score : scores) sum += score = std::exp(score - most);
    for (float& score : scores) score /= sum;
  }
  std::vector<int64_t> ids(scores.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::stable_sort(ids, std::greater(),
                           [&](int64_t id) { return scores[id]; });
  std::vector<Label> labels;
  for (const int64_t id : ids) {
    if (std::ssize(labels) == recipe.top ||
        scores[id] < recipe.min_score.value_or(0))
      break;
    labels.push_back(LabelOf(id, scores[id], recipe));
  }
  return labels;
}

}  // namespace paddle_ops::vision

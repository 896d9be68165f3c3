#include "paddle_ops/vision/training/task.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "paddle_ops/vision/description/yaml.h"
#include "paddle_ops/vision/text/code_points.h"

namespace paddle_ops::vision {

std::unique_ptr<TrainingTask> TrainingTask::Of(Predictor model,
                                               const TaskSettings& settings) {
  const auto refuse = [&] {
    Fail(ErrorCode::kUnsupported, "'", settings.model.string(),
         "' is neither a text recogniser nor a classifier of colour pictures, "
         "so it cannot be trained with --data");
  };
  if (model.inputs().size() != 1 || model.outputs().empty()) refuse();
  const auto& input = model.inputs()[0].dims;
  if (input && (input->size() != 4 || ((*input)[1] != 3 && (*input)[1] > 0)))
    refuse();
  const auto& output = model.outputs()[0].dims;
  if (output && output->size() > 3 && output->back() != 1) refuse();
  const bool reads_text =
      output ? output->size() == 3
             : LoadDescription(settings.model)["PostProcess"].Has(
                   "character_dict");
  return (reads_text ? LineTaskOf : ClassTaskOf)(std::move(model), settings);
}

Misreading Compare(const std::string& reading, const std::string& label) {
  const std::u32string wanted = CodePoints(label);
  std::vector<int64_t> row(wanted.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char32_t c : CodePoints(reading)) {
    int64_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const int64_t replaced = diagonal + (c == wanted[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return {row.back(), std::ssize(wanted)};
}

}  // namespace paddle_ops::vision

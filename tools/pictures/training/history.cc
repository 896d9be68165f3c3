#include "tools/pictures/training/history.h"

#include <cmath>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>

#include "paddle_ops/platform/text.h"

namespace paddle_ops::runner {

std::string Score::Text() const {
  char text[96];
  const int end =
      std::snprintf(text, sizeof text, "accuracy %.2f%%", 100 * accuracy);
  if (edit_distance)
    std::snprintf(text + end, sizeof text - end, ", edit distance %.4f",
                  *edit_distance);
  return text;
}

History History::Load(const std::filesystem::path& file, int64_t steps,
                      int64_t per_epoch) {
  History history;
  try {
    const auto stored = nlohmann::json::parse(std::ifstream(file));
    for (const auto& loss : stored.at("losses"))
      history.losses.push_back(loss.is_null() ? NAN : loss.get<float>());
    for (const auto& row : stored.at("validation")) {
      const auto epoch = row.at("epoch").get<int64_t>();
      if (epoch < 0 || epoch > steps / per_epoch) continue;
      Score& score = history.scores[epoch] = {row.at("accuracy").get<double>()};
      if (row.contains("edit_distance"))
        score.edit_distance = row["edit_distance"].get<double>();
      if (row.value("kept", false)) history.kept = epoch;
    }
  } catch (const nlohmann::json::exception&) {
    history = {};
  }
  history.losses.resize(steps, NAN);
  return history;
}

std::string History::Json() const {
  std::string text = "{\"validation\": [";
  for (const auto& [epoch, score] : scores) {
    nlohmann::ordered_json row = {{"epoch", epoch},
                                  {"accuracy", score.accuracy}};
    if (score.edit_distance) row["edit_distance"] = *score.edit_distance;
    if (epoch == kept) row["kept"] = true;
    text += StrCat(text.ends_with('[') ? "\n  " : ",\n  ", row.dump());
  }
  text += "],\n \"losses\": [";
  for (const float loss : losses)
    text += StrCat(text.ends_with('[') ? "" : ", ",
                   std::isnan(loss) ? "null" : StrCat(loss));
  return text + "]}\n";
}

}  // namespace paddle_ops::runner

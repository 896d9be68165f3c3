#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <string_view>

#include "tools/pictures/batch.h"
#include "tools/pictures/commands.h"
#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

// One number stands for all.
template <class T, size_t kCount>
std::optional<std::array<T, kCount>> ParseNumbers(const char* flag,
                                                  std::string text,
                                                  const char* example) {
  if (!IsGiven(flag)) return std::nullopt;
  std::ranges::replace_if(
      text, [](char c) { return c == 'x' || c == 'X'; }, ',');
  const Strings fields = Split(text, ',');
  bool is_valid = fields.size() == 1 || fields.size() == kCount;
  std::array<T, kCount> numbers{};
  for (size_t i = 0; is_valid && i < kCount; ++i) {
    std::string_view field = fields[i % fields.size()];
    while (field.starts_with(' ')) field.remove_prefix(1);
    while (field.ends_with(' ')) field.remove_suffix(1);
    const char* const end = field.data() + field.size();
    const auto result = std::from_chars(field.data(), end, numbers[i]);
    is_valid = result.ec == std::errc() && result.ptr == end &&
               std::isfinite(numbers[i]);
  }
  Require(is_valid, "--", flag, " takes a value such as ", example);
  return numbers;
}

std::string Describe(const Record& record) {
  const bool is_mask = record.contains("mask");
  std::string text;
  for (const Record& item :
       is_mask ? record["mask"]["classes"]
               : record[record.contains("boxes") ? "boxes" : "labels"]) {
    char score[64];
    std::snprintf(score, sizeof score, "%.4f",
                  item[is_mask ? "share" : "score"].get<double>());
    text += StrCat(item["label"].get<std::string>(), "\t", std::string(score));
    for (const Record& corner : item.value("box", Record::array()))
      text += StrCat("\t", corner[0].dump(), ",", corner[1].dump());
    text += '\n';
  }
  return text;
}

}  // namespace

void PredictCommand(const Strings& arguments) {
  Require(arguments.size() >= 2,
          "predict needs a model, and pictures or folders of them");
  vision::PictureSettings settings{
      .description = FLAGS_description,
      .labels = FLAGS_labels,
      .size = ParseNumbers<int, 2>("size", FLAGS_size, "640x480"),
      .mean = ParseNumbers<double, 3>("mean", FLAGS_mean, "0.485,0.456,0.406"),
      .deviation =
          ParseNumbers<double, 3>("std", FLAGS_std, "0.229,0.224,0.225")};
  if (IsGiven("bgr")) settings.bgr = FLAGS_bgr;
  if (IsGiven("top")) settings.top = FLAGS_top;
  if (IsGiven("min_score")) settings.min_score = FLAGS_min_score;
  PageTask task{
      .describe = Describe,
      .formats = ParseFormats(FLAGS_formats, {Format::kMarked, Format::kMask}),
      .python_class = "PictureModel",
      .files = {{"model", arguments[0]},
                {"description", settings.description},
                {"labels", settings.labels}}};
  std::erase_if(task.files,
                [](const auto& file) { return file.second.empty(); });
  const auto note = [&](const char* name, const auto& value) {
    if (value) task.settings[name] = *value;
  };
  note("size", settings.size);
  note("mean", settings.mean);
  note("std", settings.deviation);
  note("bgr", settings.bgr);
  note("top", settings.top);
  note("min_score", settings.min_score);

  const vision::PictureModel model(arguments[0], settings, OptionsFromFlags());
  task.pool = model.pool();
  task.answer = [&](const vision::Picture& picture) {
    return ToJson(model.Predict(picture));
  };
  RunBatch(task, {arguments.begin() + 1, arguments.end()});
}

}  // namespace paddle_ops::runner

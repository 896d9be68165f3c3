#include <cstdio>

#include "tools/pictures/batch.h"
#include "tools/pictures/commands.h"
#include "tools/pictures/picture_flags.h"
#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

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
  const vision::PictureSettings settings = PictureSettingsFromFlags();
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

#include "tools/pictures/batch.h"
#include "tools/pictures/commands.h"
#include "tools/runner/flags.h"

namespace paddle_ops::runner {

void OcrCommand(const Strings& arguments) {
  Require(!FLAGS_det.empty() && !FLAGS_rec.empty(),
          "ocr needs --det=MODEL and --rec=MODEL. To fetch some: pip install "
          "huggingface_hub && hf download PaddlePaddle/PP-OCRv5_mobile_det "
          "--local-dir det && hf download PaddlePaddle/PP-OCRv5_mobile_rec "
          "--local-dir rec");
  Require(!arguments.empty(), "ocr needs pictures, PDFs or folders of them");
  vision::OcrSettings settings{.det = FLAGS_det == "none" ? "" : FLAGS_det,
                               .rec = FLAGS_rec,
                               .cls = FLAGS_cls,
                               .dictionary = FLAGS_dict};
  if (IsGiven("min_score"))
    settings.min_score = static_cast<float>(FLAGS_min_score);
  PageTask task{
      .formats = ParseFormats(FLAGS_formats, {Format::kText, Format::kHocr,
                                              Format::kPdf, Format::kMarked}),
      .python_class = "Ocr",
      .files = {{"det", settings.det},
                {"rec", settings.rec},
                {"cls", settings.cls},
                {"dictionary", settings.dictionary}},
      .settings = {{"min_score", settings.min_score}}};
  std::erase_if(task.files,
                [](const auto& file) { return file.second.empty(); });
  if (settings.det.empty()) task.settings["det"] = false;

  const vision::Ocr ocr(settings, OptionsFromFlags());
  task.pool = ocr.pool();
  task.answer = [&](const vision::Picture& picture) {
    return ToJson(ocr.Read(picture));
  };
  task.describe = [](const Record& record) {
    std::string text;
    for (const Record& line : record["lines"])
      text += line["text"].get<std::string>() + '\n';
    return text;
  };
  RunBatch(task, arguments);
}

}  // namespace paddle_ops::runner

#include "tools/pictures/exports.h"

#include <algorithm>

#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

const FormatInfo& InfoOf(Format format) {
  return kFormats[static_cast<size_t>(format)];
}

}  // namespace

Formats ParseFormats(const std::string& list, const Formats& allowed) {
  if (list.empty()) return allowed;
  Formats formats;
  Strings names;
  for (const Format format : allowed) names.emplace_back(InfoOf(format).name);
  for (const std::string& name : Split(list, ',')) {
    if (name == "jsonl") continue;
    Require(std::ranges::count(names, name) > 0, "--formats takes jsonl, ",
            StrJoin(names), ", not '", name, "'");
    formats.insert(
        std::ranges::find(kFormats, name, &FormatInfo::name)->format);
  }
  return formats;
}

bool NeedsPicture(const Formats& formats) {
  return formats.contains(Format::kPdf) || formats.contains(Format::kMarked);
}

Rendering::Rendering(const Record& record, const Formats& formats,
                     vision::Picture picture) {
  if (formats.empty()) return;
  const bool is_marked = formats.contains(Format::kMarked);
  if (record.contains("lines")) {
    text = vision::ParseTextPage(ToLine(record));
    if (formats.contains(Format::kPdf)) pdf = {picture, text};
    if (is_marked) marked = MarkUp(std::move(picture), text);
    return;
  }
  const vision::Prediction prediction = vision::ParsePrediction(ToLine(record));
  const auto* ids = std::get_if<vision::Mask>(&prediction.result);
  if (ids != nullptr && formats.contains(Format::kMask))
    mask = EncodeMask(*ids, prediction.width);
  if (is_marked) marked = MarkUp(std::move(picture), prediction);
}

Exports::Exports(const InputFile& input, Ledger& ledger, OutputNames names,
                 Formats formats, bool is_all_known)
    : input_(input),
      ledger_(ledger),
      names_(std::move(names)),
      formats_(std::move(formats)) {
  std::erase_if(formats_, [&](Format format) {
    return is_all_known && !InfoOf(format).is_per_page &&
           exists(names_.Of(format));
  });
}

Formats Exports::Missing(int page, bool is_known) const {
  Formats missing = formats_;
  std::erase_if(missing, [&](Format format) {
    return is_known && InfoOf(format).is_per_page &&
           exists(names_.Of(format, page));
  });
  return missing;
}

void Exports::Add(int page, const Rendering& rendering) {
  // A file of one page that cannot be read gets no outputs.
  if (names_.pages == 1 && rendering.text.width == 0 &&
      rendering.marked.empty() && rendering.mask.empty())
    return;
  if (page == 0) Begin();
  WritePage(Format::kMarked, page, rendering.marked);
  WritePage(Format::kMask, page, rendering.mask);
  if (text_) {
    if (page > 0) text_->stream() << '\f';
    for (const vision::TextLine& line : rendering.text.lines)
      text_->stream() << line.text << '\n';
  }
  if (hocr_) hocr_->stream() << HocrPage(rendering.text, page);
  if (pdf_) pdf_->Add(rendering.pdf);
  if (page + 1 == names_.pages) Finish();
}

void Exports::WritePage(Format format, int page, const std::string& bytes) {
  if (bytes.empty()) return;
  WholeFile file(names_.Of(format, page));
  file.stream() << bytes;
  ledger_.Commit(file, input_.key);
}

void Exports::Begin() {
  if (formats_.contains(Format::kText)) text_.emplace(names_.Of(Format::kText));
  if (formats_.contains(Format::kHocr))
    hocr_.emplace(names_.Of(Format::kHocr)).stream() << vision::HocrHead(
        std::filesystem::path(input_.path).filename().string());
  if (formats_.contains(Format::kPdf))
    pdf_.emplace(pdf_file_.emplace(names_.Of(Format::kPdf)).stream());
}

void Exports::Finish() {
  if (hocr_) hocr_->stream() << vision::HocrTail();
  if (pdf_) pdf_->Finish();
  for (std::optional<WholeFile>* file : {&text_, &hocr_, &pdf_file_})
    if (*file) ledger_.Commit(**file, input_.key);
}

}  // namespace paddle_ops::runner

#ifndef PADDLE_OPS_TOOLS_PICTURES_EXPORTS_H_
#define PADDLE_OPS_TOOLS_PICTURES_EXPORTS_H_

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "paddle_ops/vision/output.h"
#include "tools/pictures/ledger.h"
#include "tools/pictures/output_names.h"
#include "tools/pictures/record.h"
#include "tools/pictures/whole_file.h"

namespace paddle_ops::runner {

using Formats = std::set<Format>;

// `list` has names with commas between them. If it is empty, gives `allowed`.
Formats ParseFormats(const std::string& list, const Formats& allowed);
bool NeedsPicture(const Formats& formats);

// One page in some formats. It is empty for a page that could not be read.
struct Rendering {
  Rendering() = default;
  // This is the slow part, and may run on any thread.
  Rendering(const Record& record, const Formats& formats,
            vision::Picture picture);

  vision::TextPage text;
  vision::PdfPage pdf;
  std::string marked;
  std::string mask;
};

// The output files of one input. Not thread-safe.
class Exports {
 public:
  // Files that exist are kept, unless some of their pages are to be read anew.
  // It borrows the input and the ledger.
  Exports(const InputFile& input, Ledger& ledger, OutputNames names,
          Formats formats, bool is_all_known);

  // The formats that lack this page.
  Formats Missing(int page, bool is_known) const;
  // The pages must come in order, and the last completes the files.
  void Add(int page, const Rendering& rendering);

 private:
  void Begin();
  void WritePage(Format format, int page, const std::string& bytes);
  void Finish();

  const InputFile& input_;
  Ledger& ledger_;
  OutputNames names_;
  Formats formats_;
  std::optional<WholeFile> text_;
  std::optional<WholeFile> hocr_;
  std::optional<WholeFile> pdf_file_;
  std::optional<vision::SearchablePdf> pdf_;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_EXPORTS_H_

#include "paddle_ops/vision/codecs/pdf.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/vision/codecs/decoder.h"
#include "paddle_ops/vision/codecs/pdfium.h"

namespace paddle_ops::vision {
namespace {

using Owned = std::unique_ptr<void, void (*)(void*)>;

constexpr double kPointsInAnInch = 72;
constexpr double kUsualDpi = 200;
// A page that is not a scan gets at most this many, whatever its size.
constexpr double kMostDrawnPixels = 64e6;

// An open file, which holds PDFium's lock. PDFium keeps all that it has parsed
// until the file is closed, so each page opens it anew.
class PdfFile {
 public:
  explicit PdfFile(const Source& source)
      : access_{source.size(), ReadBlock, const_cast<Source*>(&source)} {
    if (document_ != nullptr) return;
    Fail(ErrorCode::kBadFile, api_.GetLastError() == Pdfium::kPasswordError
                                  ? "PDF: it needs a password"
                                  : "PDF: the file is damaged or cut short");
  }

  const Pdfium& api() const { return api_; }
  int pages() const { return api_.GetPageCount(document_.get()); }

  Owned LoadPage(int index) const {
    Owned page(api_.LoadPage(document_.get(), index), api_.ClosePage);
    if (page == nullptr) Fail(ErrorCode::kBadFile, "PDF: the page is damaged");
    return page;
  }

  void Draw(const Owned& page, Picture& picture) const {
    const Owned bitmap(
        api_.CreateBitmap(picture.width, picture.height, Pdfium::kBgrBitmap,
                          picture.rgb.data(), 3 * picture.width),
        api_.DestroyBitmap);
    if (bitmap == nullptr) throw std::bad_alloc();
    api_.RenderPageBitmap(bitmap.get(), page.get(), 0, 0, picture.width,
                          picture.height, 0,
                          Pdfium::kDrawAnnotations | Pdfium::kReverseByteOrder);
  }

 private:
  static int ReadBlock(void* source, Pdfium::ULong offset, unsigned char* to,
                       Pdfium::ULong bytes) {
    return static_cast<Source*>(source)->Read(offset, to, bytes) == bytes ? 1
                                                                          : 0;
  }

  std::unique_lock<std::mutex> lock_ = Pdfium::Lock();
  const Pdfium& api_ = Pdfium::Get();
  Pdfium::FileAccess access_;
  Owned document_{api_.LoadCustomDocument(&access_, nullptr),
                  api_.CloseDocument};
};

class PdfDecoder final : public Decoder {
 public:
  PdfDecoder(std::unique_ptr<Source> source, const DocumentOptions& options)
      : source_(std::move(source)),
        options_(options),
        pages_(PdfFile(*source_).pages()) {
    if (pages_ <= 0) Fail(ErrorCode::kBadFile, "PDF: it has no pages");
  }

  int pages() const override { return pages_; }

  Picture Decode(int index) const override {
    const PdfFile file(*source_);
    const Owned page = file.LoadPage(index);
    const double width = file.api().GetPageWidthF(page.get());
    const double height = file.api().GetPageHeightF(page.get());
    const double scale = PixelsInAPoint(file.api(), page.get(), width * height);
    const double columns = std::max(1.0, std::round(width * scale));
    const double rows = std::max(1.0, std::round(height * scale));
    CheckSize(columns, rows, options_);
    Picture picture(static_cast<int>(columns), static_cast<int>(rows));
    picture.dpi = scale * kPointsInAnInch;
    std::ranges::fill(picture.rgb, 255);
    file.Draw(page, picture);
    return picture;
  }

 private:
  // It also refuses a page with a picture past the limit.
  double PixelsInAPoint(const Pdfium& api, Pdfium::Handle page,
                        double page_area) const {
    const int objects = api.CountObjects(page);
    double scanned = 0;
    for (int i = 0; i < objects; ++i) {
      const Pdfium::Handle object = api.GetObject(page, i);
      unsigned width = 0;
      unsigned height = 0;
      float edges[4] = {};
      if (api.GetType(object) != Pdfium::kImageObject ||
          api.GetImagePixelSize(object, &width, &height) == 0 ||
          api.GetBounds(object, edges, edges + 1, edges + 2, edges + 3) == 0)
        continue;
      CheckSize(std::max(1U, width), std::max(1U, height), options_);
      const double area = (edges[2] - edges[0]) * (edges[3] - edges[1]);
      if (area > page_area / 2)
        scanned = std::max(scanned, std::sqrt(1.0 * width * height / area));
    }
    if (options_.dpi > 0) return options_.dpi / kPointsInAnInch;
    if (scanned > 0 && objects == 1) return scanned;
    return std::max(scanned, std::min(kUsualDpi / kPointsInAnInch,
                                      std::sqrt(kMostDrawnPixels / page_area)));
  }

  std::unique_ptr<Source> source_;
  DocumentOptions options_;
  int pages_;
};

}  // namespace

std::unique_ptr<Decoder> OpenPdf(std::unique_ptr<Source> source,
                                 const DocumentOptions& options) {
  return std::make_unique<PdfDecoder>(std::move(source), options);
}

void DrawPdf(std::string file, Picture& picture) {
  const std::unique_ptr<Source> source = Source::Holding(std::move(file));
  const PdfFile pdf(*source);
  pdf.Draw(pdf.LoadPage(0), picture);
}

}  // namespace paddle_ops::vision

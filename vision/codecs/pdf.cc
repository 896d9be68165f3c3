#include "paddle_ops/vision/codecs/pdf.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>
#include <vector>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/vision/codecs/decoder.h"
#include "paddle_ops/vision/codecs/pdfium.h"

namespace paddle_ops::vision {
namespace {

using Owned = std::unique_ptr<void, void (*)(void*)>;

constexpr double kPointsInAnInch = 72;
constexpr double kUsualDpi = 200;
constexpr double kFinestDpi = 600;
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
    constexpr int kFlags = Pdfium::kDrawAnnotations | Pdfium::kReverseByteOrder;
    api_.RenderPageBitmap(bitmap.get(), page.get(), 0, 0, picture.width,
                          picture.height, 0, kFlags);
    if (api_.GetFormType(document_.get()) == 0) return;
    Pdfium::FormCallbacks callbacks;
    const Owned forms(api_.InitForms(document_.get(), &callbacks),
                      api_.ExitForms);
    api_.OnAfterLoadPage(page.get(), forms.get());
    api_.DrawFields(forms.get(), bitmap.get(), page.get(), 0, 0, picture.width,
                    picture.height, 0, kFlags);
    api_.OnBeforeClosePage(page.get(), forms.get());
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

// What a page draws. It borrows from the page.
struct Contents {
  struct Image {
    Pdfium::Handle object;
    unsigned width;
    unsigned height;
    // It is in square points.
    double area;
  };

  Contents(const Pdfium& api, Pdfium::Handle page) {
    for (int i = 0, count = api.CountObjects(page); i < count; ++i)
      Add(api, api.GetObject(page, i), 1);
  }

  // PDFium bounds the depth of form objects.
  void Add(const Pdfium& api, Pdfium::Handle object, double magnification) {
    float matrix[6] = {};
    api.GetMatrix(object, matrix);
    const double area = magnification * std::abs(1.0 * matrix[0] * matrix[3] -
                                                 1.0 * matrix[1] * matrix[2]);
    const int type = api.GetType(object);
    if (type == Pdfium::kFormObject) {
      for (int i = 0, count = api.CountInnerObjects(object); i < count; ++i)
        Add(api, api.GetInnerObject(object, i), area);
      return;
    }
    ++objects;
    Image image{object, 0, 0, area};
    if (type == Pdfium::kImageObject &&
        api.GetImagePixelSize(object, &image.width, &image.height) != 0)
      images.push_back(image);
  }

  int objects = 0;
  std::vector<Image> images;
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
    const Contents contents(file.api(), page.get());
    for (const Contents::Image& image : contents.images)
      CheckSize(std::max(1U, image.width), std::max(1U, image.height),
                options_);
    const double scale = PixelsInAPoint(contents, width * height);
    const double columns = std::max(1.0, std::round(width * scale));
    const double rows = std::max(1.0, std::round(height * scale));
    CheckSize(columns, rows, options_);
    Picture picture(static_cast<int>(columns), static_cast<int>(rows));
    picture.dpi = scale * kPointsInAnInch;
    std::ranges::fill(picture.rgb, 255);
    file.Draw(page, picture);
    // PDFium leaves out a picture that it cannot decode.
    if (std::ranges::all_of(picture.rgb, [](uint8_t v) { return v == 255; })) {
      for (const Contents::Image& image : contents.images) {
        if (!Owned(file.api().GetImageBitmap(image.object),
                   file.api().DestroyBitmap))
          Fail(ErrorCode::kBadFile, "PDF: the page's picture is damaged");
      }
    }
    return picture;
  }

 private:
  double PixelsInAPoint(const Contents& contents, double page_area) const {
    if (options_.dpi > 0) return options_.dpi / kPointsInAnInch;
    double scanned = 0;
    double wanted = kUsualDpi / kPointsInAnInch;
    for (const Contents::Image& image : contents.images) {
      const double scale =
          std::sqrt(1.0 * image.width * image.height / image.area);
      if (image.area > page_area / 2) scanned = std::max(scanned, scale);
      // A smaller scan, such as a receipt's, may have small print too.
      if (image.area > page_area / 20)
        wanted =
            std::max(wanted, std::min(scale, kFinestDpi / kPointsInAnInch));
    }
    if (scanned > 0 && contents.objects == 1) return scanned;
    return std::max(scanned,
                    std::min(wanted, std::sqrt(kMostDrawnPixels / page_area)));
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

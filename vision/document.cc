#include "paddle_ops/vision/document.h"

#include <string_view>
#include <utility>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/vision/codecs/decoder.h"

namespace paddle_ops::vision {
namespace {

using namespace std::string_view_literals;
using OpenFunction = std::unique_ptr<Decoder> (*)(std::unique_ptr<Source>,
                                                  const DocumentOptions&);

// PDF readers allow this much before the header.
constexpr size_t kHeadBytes = 1024;
// Coordinates are floats, which count every pixel of such a side.
constexpr int kLongestSide = 1 << 20;

template <Picture (*kDecode)(std::string_view, const DocumentOptions&)>
class OnePage final : public Decoder {
 public:
  static std::unique_ptr<Decoder> Open(std::unique_ptr<Source> source,
                                       const DocumentOptions& options) {
    // No format takes more than 16 bits for each of four channels.
    if (source->size() / 8 >
        static_cast<uint64_t>(options.max_pixels) + (1 << 24))
      Fail(ErrorCode::kResourceExhausted, "its ", source->size(),
           " bytes are too many for the limit of ", options.max_pixels,
           " pixels");
    auto decoder = std::make_unique<OnePage>();
    decoder->source_ = std::move(source);
    decoder->options_ = options;
    return decoder;
  }

  int pages() const override { return 1; }
  Picture Decode(int) const override {
    return kDecode(source_->All(), options_);
  }

 private:
  std::unique_ptr<Source> source_;
  DocumentOptions options_;
};

OpenFunction FormatOf(std::string_view head) {
  const auto has = [&](size_t offset, std::string_view bytes) {
    return head.size() > offset && head.substr(offset).starts_with(bytes);
  };
  if (has(0, "\xFF\xD8\xFF")) return OnePage<DecodeJpeg>::Open;
  if (has(0, "\x89PNG")) return OnePage<DecodePng>::Open;
  if (has(0, "RIFF") && has(8, "WEBP")) return OnePage<DecodeWebp>::Open;
  // The size of the second header tells a bitmap from text that starts so.
  if (has(0, "BM") && has(15, "\0\0\0"sv)) return OnePage<DecodeBmp>::Open;
  for (const auto magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})
    if (has(0, magic)) return OpenTiff;
  return head.find("%PDF-") != std::string_view::npos ? OpenPdf : nullptr;
}

std::unique_ptr<Decoder> OpenAny(std::unique_ptr<Source> source,
                                 const DocumentOptions& options) {
  Require(options.max_pixels > 0, "max_pixels must be positive");
  Require(options.dpi >= 0, "dpi must not be negative");
  if (source->size() == 0) Fail(ErrorCode::kBadFile, "it is empty");
  const OpenFunction open = FormatOf(source->Head(kHeadBytes));
  if (open == nullptr)
    Fail(ErrorCode::kBadFile,
         "it is not a JPEG, PNG, WebP, BMP, TIFF or PDF file");
  return open(std::move(source), options);
}

}  // namespace

void CheckSize(double width, double height, const DocumentOptions& options) {
  if (!(width >= 1 && height >= 1))
    Fail(ErrorCode::kBadFile, "it has no pixels");
  const auto size = [&] {
    return StrCat("its ", static_cast<int64_t>(std::min(width, 1e15)), "x",
                  static_cast<int64_t>(std::min(height, 1e15)),
                  " pixels are past the limit of ");
  };
  if (width * height > static_cast<double>(options.max_pixels))
    Fail(ErrorCode::kResourceExhausted, size(), options.max_pixels);
  if (width > kLongestSide || height > kLongestSide)
    Fail(ErrorCode::kResourceExhausted, size(), kLongestSide, " for a side");
}

Document::Document(std::shared_ptr<const Decoder> decoder)
    : decoder_(std::move(decoder)) {}

Document Document::Open(const std::filesystem::path& file,
                        const DocumentOptions& options) {
  return Document(OpenAny(Source::Open(file), options));
}

Document Document::Parse(std::string contents, const DocumentOptions& options) {
  return Document(OpenAny(Source::Holding(std::move(contents)), options));
}

bool Document::Recognizes(const std::filesystem::path& file) {
  try {
    return FormatOf(Source::Open(file)->Head(kHeadBytes)) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

int Document::pages() const { return decoder_->pages(); }

Picture Document::Decode(int page) const {
  Require(page >= 0 && page < pages(), "there is no page at index ", page);
  return decoder_->Decode(page);
}

}  // namespace paddle_ops::vision

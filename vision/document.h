#ifndef PADDLE_OPS_VISION_DOCUMENT_H_
#define PADDLE_OPS_VISION_DOCUMENT_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "paddle_ops/platform/export.h"
#include "paddle_ops/vision/picture.h"

namespace paddle_ops::vision {

class Decoder;

struct DocumentOptions {
  // A page with more is refused with kResourceExhausted before it is decoded.
  int64_t max_pixels = 200'000'000;
  // For PDF pages. With 0, a scanned page keeps the resolution of its scan, and
  // any other page gets 200.
  double dpi = 0;
};

// The pages of a JPEG, PNG, WebP, BMP, TIFF or PDF file, which is told by its
// contents. It holds no pixels. Thread-safe; copies share the open file.
class PADDLE_OPS_API Document {
 public:
  static Document Open(const std::filesystem::path& file,
                       const DocumentOptions& options = {});
  static Document Parse(std::string contents,
                        const DocumentOptions& options = {});

  // Whether the file starts as one of those formats does.
  static bool Recognizes(const std::filesystem::path& file);

  // At least 1.
  int pages() const;
  // Counts from 0. The page is turned as its EXIF tag says, and what is
  // transparent lies on white, or on a darker ground if the rest is light.
  Picture Decode(int page) const;

 private:
  explicit Document(std::shared_ptr<const Decoder> decoder);

  std::shared_ptr<const Decoder> decoder_;
};

// Names the libpdfium.so that reads PDF pages and draws marks, in place of the
// one installed with this library. It has no effect once either has been done.
PADDLE_OPS_API void UsePdfium(const std::filesystem::path& library);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_DOCUMENT_H_

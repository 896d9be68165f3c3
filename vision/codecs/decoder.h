// What the file formats have in common. Every function is thread-safe.

#ifndef PADDLE_OPS_VISION_CODECS_DECODER_H_
#define PADDLE_OPS_VISION_CODECS_DECODER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "paddle_ops/vision/codecs/source.h"
#include "paddle_ops/vision/document.h"

namespace paddle_ops::vision {

class Decoder {
 public:
  virtual ~Decoder() = default;
  virtual int pages() const = 0;
  virtual Picture Decode(int page) const = 0;
};

// The formats of one page.
Picture DecodeJpeg(std::string_view file, const DocumentOptions& options);
Picture DecodePng(std::string_view file, const DocumentOptions& options);
Picture DecodeWebp(std::string_view file, const DocumentOptions& options);
Picture DecodeBmp(std::string_view file, const DocumentOptions& options);

std::unique_ptr<Decoder> OpenTiff(std::unique_ptr<Source> source,
                                  const DocumentOptions& options);
std::unique_ptr<Decoder> OpenPdf(std::unique_ptr<Source> source,
                                 const DocumentOptions& options);

// Throws unless a page of this size has pixels, and is within the limits.
void CheckSize(double width, double height, const DocumentOptions& options);

// Lays pixels of red, green, blue and alpha on a ground that contrasts with
// them. In premultiplied pixels, alpha has already scaled the colours.
Picture Flatten(const uint8_t* rgba, int width, int height,
                bool is_premultiplied = false);

// The orientation tag of an EXIF block, or 1 if it has none.
int ExifOrientation(std::string_view exif);
// Turns a picture that was stored with this value of the tag upright.
Picture Orient(Picture picture, int orientation);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_CODECS_DECODER_H_

// The forms in which answers are saved. The functions are thread-safe.

#ifndef PADDLE_OPS_VISION_OUTPUT_H_
#define PADDLE_OPS_VISION_OUTPUT_H_

#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/platform/export.h"
#include "paddle_ops/vision/ocr.h"
#include "paddle_ops/vision/picture_model.h"

namespace paddle_ops::vision {

class PdfWriter;

// Each gives one JSON object on one line. Coordinates are rounded to a tenth of
// a pixel, and scores to six digits.
PADDLE_OPS_API std::string ToJson(const TextPage& page);
PADDLE_OPS_API std::string ToJson(const Prediction& prediction);
// These read such an object, which may have other keys too.
PADDLE_OPS_API TextPage ParseTextPage(std::string_view json);
PADDLE_OPS_API Prediction ParsePrediction(std::string_view json);

// An hOCR file is a head, its pages, which count from 0, and a tail.
PADDLE_OPS_API std::string HocrHead(std::string_view title);
PADDLE_OPS_API std::string HocrPage(const TextPage& page, int index);
PADDLE_OPS_API std::string HocrTail();

// Each gives a JPEG file of the picture with the answer drawn over it.
PADDLE_OPS_API std::string MarkUp(Picture picture, const TextPage& page);
PADDLE_OPS_API std::string MarkUp(Picture picture,
                                  const Prediction& prediction);

// Gives a PNG file whose pixels are the ids: indices into a palette or, if one
// is past 255, 16 bits of grey.
PADDLE_OPS_API std::string EncodeMask(const Mask& mask, int width);

// A page of a searchable PDF. Making one compresses the picture.
struct PADDLE_OPS_API PdfPage {
  struct Tile {
    int left, top, width, height;
    std::string jpeg;
  };

  // It is a blank sheet.
  PdfPage() = default;
  PdfPage(const Picture& picture, TextPage text);

  TextPage text{.width = 595, .height = 842};
  double points_in_a_pixel = 1;
  std::vector<Tile> tiles;
};

// Writes pages as they come, each a picture under invisible text. It borrows
// the stream. Not thread-safe.
class PADDLE_OPS_API SearchablePdf {
 public:
  explicit SearchablePdf(std::ostream& stream);
  ~SearchablePdf();

  void Add(const PdfPage& page);
  // The file is complete only after this.
  void Finish();

 private:
  std::unique_ptr<PdfWriter> writer_;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_OUTPUT_H_

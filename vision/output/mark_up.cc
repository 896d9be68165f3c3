#include <algorithm>
#include <cmath>
#include <sstream>

#include "paddle_ops/vision/codecs/pdf.h"
#include "paddle_ops/vision/image/geometry.h"
#include "paddle_ops/vision/image/resize.h"
#include "paddle_ops/vision/output.h"
#include "paddle_ops/vision/output/palette.h"
#include "paddle_ops/vision/output/pdf_writer.h"
#include "paddle_ops/vision/text/code_points.h"

namespace paddle_ops::vision {
namespace {

constexpr Color kSure = {0, 130, 70};
constexpr Color kDoubtful = {215, 90, 0};
constexpr float kSureScore = 0.9F;

// PDFium has its own Helvetica, and takes a Chinese font from the system.
constexpr std::string_view kResources =
    "/ExtGState<</Faint<</ca 0.12>>>>/Font<<"
    "/Latin<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/"
    "WinAnsiEncoding>>"
    "/Wide<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/"
    "UniGB-UTF16-H"
    "/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>>>]>>>>";

// Marks are a page of PDF, which PDFium draws with smooth edges.
class Marks {
 public:
  explicit Marks(const Picture& picture)
      : size_{static_cast<float>(picture.width),
              static_cast<float>(picture.height)},
        pen_(std::max(1.0F, std::min(size_.x, size_.y) / 600)) {}

  float usual_text_size() const { return 12 * pen_; }

  void Outline(const Quad& corners, Color color) {
    std::string path;
    for (const Point corner : corners)
      path += PdfNumbers({corner.x, corner.y}) + (path.empty() ? "m " : "l ");
    outlines_ += StrCat(Ink(color), "RG ", Ink(color), "rg q/Faint gs ", path,
                        "f Q ", path, "s\n");
  }

  // The tag has this share of its size to the left of `at`, and above it.
  void Tag(std::string_view text, Point at, Point share, float size,
           Color color) {
    std::string shown;
    float width = size / 2;
    for (const char32_t symbol : CodePoints(text)) {
      const bool is_latin = symbol < 256;
      shown += StrCat(is_latin ? "/Latin" : "/Wide", " 1 Tf<",
                      is_latin ? PdfHex(symbol, 2) : PdfUtf16(symbol), ">Tj");
      width += size * (!is_latin                        ? 1
                       : symbol >= 'A' && symbol <= 'Z' ? 0.7F
                                                        : 0.55F);
    }
    const float height = 1.25F * size;
    const float left =
        std::max(0.0F, std::min(at.x - share.x * width, size_.x - width));
    const float top =
        std::max(0.0F, std::min(at.y - share.y * height, size_.y - height));
    tags_ += StrCat(
        Ink(color), "rg ", PdfNumbers({left, top, width, height}),
        "re f 1 g BT ",
        PdfNumbers({size, 0, 0, -size, left + size / 4, top + 0.95F * size}),
        "Tm", shown, " ET\n");
  }

  std::string DrawOver(Picture picture) const {
    std::ostringstream file;
    PdfWriter writer(file);
    writer.AddPage(size_.x, size_.y, kResources,
                   StrCat(PdfNumbers({1, 0, 0, -1, 0, size_.y}), "cm ",
                          PdfNumbers({pen_}), "w 1 j\n", outlines_, tags_));
    writer.Finish();
    const double shrink =
        1.0 * kLongestJpegSide / std::max(picture.width, picture.height);
    if (shrink < 1)
      picture =
          Resize(picture, std::max(1, static_cast<int>(picture.width * shrink)),
                 std::max(1, static_cast<int>(picture.height * shrink)),
                 Filter::kArea);
    DrawPdf(std::move(file).str(), picture);
    return EncodeJpeg(picture);
  }

 private:
  static std::string Ink(Color color) {
    return PdfNumbers({color[0] / 255.0, color[1] / 255.0, color[2] / 255.0});
  }

  Point size_;
  float pen_;
  std::string outlines_;
  std::string tags_;
};

std::string Caption(const Label& label) {
  // A model without its softmax gives logits.
  if (label.score < 0 || label.score > 1)
    return StrCat(label.name, " ", std::round(100.0 * label.score) / 100);
  return StrCat(label.name, " ", std::lround(100 * label.score), "%");
}

void Tint(const Mask& mask, Picture& picture) {
  Require(3 * mask.ids.size() == picture.rgb.size(),
          "the mask is of a picture of another size");
  std::vector<Color> colors;
  for (int id = 0, most = std::ranges::max(mask.ids); id <= most; ++id)
    colors.push_back(ColorOf(id));
  for (size_t i = 0; i < picture.rgb.size(); ++i)
    if (const int id = mask.ids[i / 3]; id != 0)
      picture.rgb[i] = (picture.rgb[i] + colors[id][i % 3]) / 2;
}

}  // namespace

std::string MarkUp(Picture picture, const TextPage& page) {
  CheckPicture(picture);
  Marks marks(picture);
  int number = 0;
  for (const TextLine& line : page.lines) {
    const Color color = line.score >= kSureScore ? kSure : kDoubtful;
    marks.Outline(line.box, color);
    const float height = Length(line.box[3] - line.box[0]);
    marks.Tag(StrCat(++number), 0.5F * (line.box[0] + line.box[3]), {1, 0.5F},
              std::clamp(height / 2, 7.0F, marks.usual_text_size()), color);
  }
  return marks.DrawOver(std::move(picture));
}

std::string MarkUp(Picture picture, const Prediction& prediction) {
  CheckPicture(picture);
  Marks marks(picture);
  const float size = marks.usual_text_size();
  const auto list = [&](const std::vector<Label>& labels) {
    for (size_t i = 0; i < labels.size(); ++i)
      marks.Tag(Caption(labels[i]), {0, 1.25F * size * i}, {}, size,
                ColorOf(labels[i].id));
  };
  if (const auto* boxes = std::get_if<std::vector<Box>>(&prediction.result)) {
    for (const Box& box : *boxes) {
      marks.Outline(box.corners, ColorOf(box.label.id));
      marks.Tag(Caption(box.label), box.corners[0], {0, 1}, size,
                ColorOf(box.label.id));
    }
  } else if (const auto* mask = std::get_if<Mask>(&prediction.result)) {
    Tint(*mask, picture);
    list(mask->labels);
  } else {
    list(std::get<std::vector<Label>>(prediction.result));
  }
  return marks.DrawOver(std::move(picture));
}

}  // namespace paddle_ops::vision

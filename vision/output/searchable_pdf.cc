#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "paddle_ops/vision/codecs/encoders.h"
#include "paddle_ops/vision/image/resize.h"
#include "paddle_ops/vision/output.h"
#include "paddle_ops/vision/output/pdf_writer.h"
#include "paddle_ops/vision/output/word_box.h"
#include "paddle_ops/vision/text/code_points.h"

namespace paddle_ops::vision {
namespace {

// Acrobat opens no longer side, in points.
constexpr double kLongestPage = 14400;
constexpr double kUsualDpi = 200;
// A box has a margin around its text.
constexpr float kTextHeight = 0.7F;
constexpr float kBaseline = 0.72F;
constexpr float kSpace = 0.2F;
// A line that rises or falls by more of its height is skewed.
constexpr float kMostDrift = 0.2F;

// The fonts of one page. They are of Type 3 and draw nothing, so that any
// script works with no font file. Every symbol is half an em wide.
class BlankFonts {
 public:
  // Gives the operators that show the text at a size of 1.
  std::string Show(const std::u32string& text) {
    std::string operators;
    size_t font = -1;
    for (const char32_t symbol : text) {
      const auto [entry, is_new] = indices_.emplace(symbol, symbols_.size());
      if (is_new) symbols_.push_back(symbol);
      const size_t index = entry->second;
      if (std::exchange(font, index / kSymbols) != index / kSymbols)
        operators +=
            StrCat(operators.empty() ? "" : ">Tj", "/F", font, " 1 Tf<");
      operators += PdfHex(kFirstCode + index % kSymbols, 2);
    }
    return operators.empty() ? "" : operators + ">Tj\n";
  }

  // Returns the entries of the page's dictionary of fonts.
  std::string Write(PdfWriter& writer) const {
    const std::string glyph = writer.AddStream("", "500 0 0 -200 500 800 d1");
    std::string fonts;
    for (size_t first = 0; first < symbols_.size(); first += kSymbols)
      fonts +=
          StrCat("/F", first / kSymbols, " ",
                 WriteFont(symbols_.substr(first, kSymbols), glyph, writer));
    return fonts;
  }

 private:
  // One block of a CMap maps at most 100 codes.
  static constexpr size_t kSymbols = 100;
  static constexpr uint32_t kFirstCode = 128;

  static std::string WriteFont(const std::u32string& symbols,
                               const std::string& glyph, PdfWriter& writer) {
    std::string pairs;
    std::string names;
    std::string widths;
    for (size_t i = 0; i < symbols.size(); ++i) {
      pairs += StrCat("<", PdfHex(kFirstCode + i, 2), "><",
                      PdfUtf16(symbols[i]), ">\n");
      names += "/blank";
      widths += "500 ";
    }
    const std::string to_unicode = writer.AddStream(
        "",
        StrCat(
            "/CIDInit/ProcSet findresource begin 12 dict begin begincmap\n"
            "/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def\n"
            "/CMapName/Adobe-Identity-UCS def/CMapType 2 def\n"
            "1 begincodespacerange<00><FF>endcodespacerange\n",
            symbols.size(), " beginbfchar\n", pairs,
            "endbfchar endcmap CMapName currentdict/CMap defineresource pop "
            "end end"));
    return writer.Add(StrCat(
        "<</Type/Font/Subtype/Type3/FontBBox[0 -200 500 800]"
        "/FontMatrix[0.001 0 0 0.001 0 0]/Resources<<>>/CharProcs<</blank ",
        glyph, ">>/Encoding<</Type/Encoding/Differences[", kFirstCode, names,
        "]>>/FirstChar ", kFirstCode, "/LastChar ",
        kFirstCode + symbols.size() - 1, "/Widths[", widths, "]/ToUnicode ",
        to_unicode, ">>"));
  }

  std::u32string symbols_;
  std::map<char32_t, size_t> indices_;
};

std::string ShowWord(const TextLine& line, const Word& word,
                     BlankFonts& fonts) {
  const Point down = line.box[3] - line.box[0];
  const std::u32string text = CodePoints(word.text);
  const Quad box = WordBox(line, word);
  const Point em = 2.0F / text.size() * (box[1] - box[0]);
  const Point origin = box[0] + kBaseline * down;
  return PdfNumbers({em.x, em.y, -kTextHeight * down.x, -kTextHeight * down.y,
                     origin.x, origin.y}) +
         "Tm" + fonts.Show(text);
}

// Each word reaches nearly to the next, since readers take a gap for a gutter.
std::string ShowLine(const TextLine& line, BlankFonts& fonts) {
  const Point along = line.box[1] - line.box[0];
  const float height = Length(line.box[3] - line.box[0]);
  const float space = kSpace * height / std::max(1.0F, Length(along));
  const bool runs_leftwards =
      line.words.size() > 1 &&
      line.words.front().begin > line.words.back().begin;
  std::string operators;
  for (size_t i = 0; i < line.words.size(); ++i) {
    Word word = line.words[i];
    const bool is_last = i + 1 == line.words.size();
    if (!is_last && !runs_leftwards)
      word.end = std::max(line.words[i + 1].begin - space, word.begin + 1e-3F);
    operators += ShowWord(line, word, fonts);
    if (!is_last)
      operators += ShowWord(line, {" ", word.end, word.end + space}, fonts);
  }
  // Readers cut a word where its baseline has drifted, unless it is spelled
  // out.
  if (std::min(std::abs(along.x), std::abs(along.y)) < kMostDrift * height)
    return operators;
  std::string spelling;
  for (const char32_t symbol : CodePoints(line.text))
    spelling += PdfUtf16(symbol);
  return StrCat("/Span<</ActualText<FEFF", spelling, ">>>BDC\n", operators,
                "EMC\n");
}

}  // namespace

PdfPage::PdfPage(const Picture& picture, TextPage page_text)
    : text(std::move(page_text)) {
  CheckPicture(picture);
  Require(text.width == picture.width && text.height == picture.height,
          "the text is of a page of another size");
  const bool has_dpi = picture.dpi >= 10 && picture.dpi <= 10000;
  points_in_a_pixel =
      std::min(72 / (has_dpi ? picture.dpi : kUsualDpi),
               kLongestPage / std::max(text.width, text.height));
  for (int top = 0; top < text.height; top += kLongestJpegSide) {
    for (int left = 0; left < text.width; left += kLongestJpegSide) {
      const Rect tile = {left, top,
                         std::min(kLongestJpegSide, text.width - left),
                         std::min(kLongestJpegSide, text.height - top)};
      const bool is_whole =
          tile.width == text.width && tile.height == text.height;
      tiles.push_back({left, top, tile.width, tile.height,
                       is_whole
                           ? EncodeJpeg(picture)
                           : EncodeJpeg(Resize(picture, text.width, text.height,
                                               Filter::kNearest, tile))});
    }
  }
}

SearchablePdf::SearchablePdf(std::ostream& stream)
    : writer_(std::make_unique<PdfWriter>(stream)) {}

SearchablePdf::~SearchablePdf() = default;

void SearchablePdf::Add(const PdfPage& page) {
  const double scale = page.points_in_a_pixel;
  // From here on, the coordinates are the picture's.
  std::string contents =
      PdfNumbers({scale, 0, 0, -scale, 0, scale * page.text.height}) + "cm\n";
  std::string images;
  for (const PdfPage::Tile& tile : page.tiles) {
    const std::string name = StrCat("/I", &tile - page.tiles.data(), " ");
    images +=
        name +
        writer_->AddStream(
            StrCat("/Type/XObject/Subtype/Image/Width ", tile.width, "/Height ",
                   tile.height,
                   "/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode"),
            tile.jpeg);
    contents += StrCat("q ", tile.width, " 0 0 ", -tile.height, " ", tile.left,
                       " ", tile.top + tile.height, " cm", name, "Do Q\n");
  }
  BlankFonts fonts;
  contents += "BT 3 Tr\n";
  for (const TextLine& line : page.text.lines)
    contents += ShowLine(line, fonts);
  contents += "ET";
  writer_->AddPage(
      scale * page.text.width, scale * page.text.height,
      StrCat("/XObject<<", images, ">>/Font<<", fonts.Write(*writer_), ">>"),
      contents);
}

void SearchablePdf::Finish() { writer_->Finish(); }

}  // namespace paddle_ops::vision

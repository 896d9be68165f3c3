#include <cmath>
#include <iterator>
#include <numbers>

#include "paddle_ops/framework/api/version.h"
#include "paddle_ops/vision/output.h"
#include "paddle_ops/vision/output/word_box.h"
#include "paddle_ops/vision/text/code_points.h"

namespace paddle_ops::vision {
namespace {

// XML has no way to write a control character, or bytes that are not UTF-8.
std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char32_t c : CodePoints(text)) {
    if (c == '&' || c == '<' || c == '>') {
      escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
    } else {
      const bool is_allowed = c >= ' ' && c != 0xFFFE && c != 0xFFFF;
      utf8::unchecked::append(is_allowed ? c : 0xFFFD,
                              std::back_inserter(escaped));
    }
  }
  return escaped;
}

std::string Bbox(const Quad& corners) {
  const Bounds bounds(corners);
  return StrCat("bbox ", std::lround(bounds.low.x), " ",
                std::lround(bounds.low.y), " ", std::lround(bounds.high.x), " ",
                std::lround(bounds.high.y));
}

}  // namespace

std::string HocrHead(std::string_view title) {
  return StrCat(R"(<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<meta charset="UTF-8"/>
<title>)",
                Escaped(title), R"(</title>
<meta name="ocr-system" content="paddle-ops )",
                Version(), R"("/>
<meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word"/>
</head>
<body>
)");
}

std::string HocrPage(const TextPage& page, int index) {
  std::string hocr = StrCat(R"(<div class="ocr_page" id="page_)", index + 1,
                            R"(" title="bbox 0 0 )", page.width, " ",
                            page.height, "; ppageno ", index, "\">\n");
  for (const TextLine& line : page.lines) {
    const Point along = line.box[1] - line.box[0];
    // hOCR counts degrees anticlockwise.
    const int64_t angle = (360 + std::lround(std::atan2(-along.y, along.x) *
                                             180 / std::numbers::pi)) %
                          360;
    const std::string bbox = Bbox(line.box);
    // Some readers look for lines only inside an area and a paragraph.
    hocr += StrCat(R"(<div class="ocr_carea" title=")", bbox,
                   R"("><p class="ocr_par" title=")", bbox,
                   R"("><span class="ocr_line" title=")", bbox,
                   angle == 0 ? "" : StrCat("; textangle ", angle), "\">");
    for (const Word& word : line.words)
      hocr += StrCat(&word == line.words.data() ? "" : " ",
                     R"(<span class="ocrx_word" title=")",
                     Bbox(WordBox(line, word)), "; x_wconf ",
                     std::lround(100 * line.score), "\">", Escaped(word.text),
                     "</span>");
    hocr += "</span></p></div>\n";
  }
  return hocr + "</div>\n";
}

std::string HocrTail() { return "</body>\n</html>\n"; }

}  // namespace paddle_ops::vision

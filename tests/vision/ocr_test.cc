#include <sstream>
#include <string>
#include <vector>

#include "paddle_ops/vision/vision.h"
#include "tests/support/command.h"
#include "tests/support/support.h"

namespace paddle_ops::vision {
namespace {

using testing::HasSubstr;

class OcrTest : public SharedFilesTest {};

TEST_F(OcrTest, PagesOfAQueueGiveWhatOnePageGivesAlone) {
  const Ocr ocr({.det = SharedPath("models/ppocr_v3_det"),
                 .rec = SharedPath("models/ppocr_v2.0_rec_en"),
                 .cls = SharedPath("models/ppocr_v2.0_cls")},
                {.threads = 2});
  const Picture picture =
      Document::Open(SharedPath("images/en_word_10.png")).Decode(0);
  const TextPage alone = ocr.Read(picture);
  ASSERT_EQ(alone.lines.size(), 1);
  EXPECT_EQ(alone.lines[0].text, "PAIN");

  Strings answers(2);
  PageQueue queue(ocr.pool());
  queue.Push([&] { answers[0] = ToJson(ocr.Read(picture)); });
  queue.Push([&] { ocr.Read({}); });
  queue.Push([&] { answers[1] = ToJson(ocr.Read(picture)); });
  queue.Pop();
  EXPECT_TRUE(Throws([&] { queue.Pop(); }, {"0x0"}));
  queue.Pop();
  EXPECT_THAT(answers, testing::Each(ToJson(alone)));
}

// Each word means something in JSON, XML or PDF.
const Strings kWords = {"</span><script>", "a&amp;b", "\"q\\n\"", ")Tj(%%EOF",
                        "中文😀"};

TextPage PageOfMarkup() {
  TextLine line{StrJoin(kWords, " "),
                0.75F,
                {{{10, 20}, {590, 20}, {590, 50}, {10, 50}}}};
  for (size_t i = 0; i < kWords.size(); ++i)
    line.words.push_back({kWords[i], 0.2F * i, 0.2F * i + 0.18F});
  return {600, 80, {line}};
}

TEST(Outputs, TextStaysTextInJson) {
  const std::string json = ToJson(PageOfMarkup());
  EXPECT_EQ(ParseTextPage(json).lines.at(0).text, StrJoin(kWords, " "));
  EXPECT_EQ(ToJson(ParseTextPage(json)), json);
  EXPECT_TRUE(Throws([] { ParseTextPage(R"({"lines": 3})"); }, {}));
}

TEST(Outputs, TextStaysTextInHocr) {
  const std::string hocr =
      HocrHead("</title>\x01\xFF") + HocrPage(PageOfMarkup(), 0);
  EXPECT_THAT(hocr, HasSubstr("<title>&lt;/title&gt;\uFFFD\uFFFD</title>"));
  EXPECT_THAT(hocr, HasSubstr(">&lt;/span&gt;&lt;script&gt;</span>"));
  EXPECT_THAT(hocr, HasSubstr(">a&amp;amp;b</span>"));
}

TEST(Outputs, TextStaysTextInPdf) {
  std::ostringstream file;
  SearchablePdf pdf(file);
  pdf.Add({Picture(600, 80), PageOfMarkup()});
  pdf.Finish();
  const TempFolder folder;
  WriteFile(folder / "page.pdf", file.str());
  const CommandResult result =
      RunBuilt("/usr/bin/env", {"pdftotext", "-raw", folder / "page.pdf", "-"});
  EXPECT_EQ(result.error, "");
  EXPECT_EQ(result.out, StrJoin(kWords, " ") + "\n\f");
}

TEST(Outputs, AMarkedPictureHasMarksOnlyWhereTheLinesAre) {
  Picture white(600, 200);
  std::ranges::fill(white.rgb, 255);
  TextPage page = PageOfMarkup();
  page.height = white.height;
  const Picture marked = Document::Parse(MarkUp(white, page)).Decode(0);
  const auto darkest = [&](int y) {
    return *std::min_element(marked.row(y), marked.row(y + 1));
  };
  EXPECT_LT(darkest(20), 200);
  EXPECT_EQ(darkest(150), 255);
}

}  // namespace
}  // namespace paddle_ops::vision

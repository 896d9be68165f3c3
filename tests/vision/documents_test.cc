#include <sstream>
#include <string>
#include <vector>

#include "paddle_ops/vision/codecs/decoder.h"
#include "paddle_ops/vision/codecs/encoders.h"
#include "paddle_ops/vision/vision.h"
#include "tests/support/support.h"

namespace paddle_ops::vision {
namespace {

class WithPdfium : public testing::Environment {
  void SetUp() override { UsePdfium(PADDLE_OPS_PDFIUM); }
};
const auto* const kEnvironment = AddGlobalTestEnvironment(new WithPdfium);

constexpr int kWidth = 8;
constexpr int kHeight = 6;

// It is smooth enough for JPEG, and no flip or turn leaves it as it is.
Picture Ramp() {
  Picture picture(kWidth, kHeight);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      for (int c = 0; c < 3; ++c)
        picture.row(y)[3 * x + c] = 10 * x + 20 * y + 30 * c;
    }
  }
  return picture;
}

std::string LittleEndian(std::initializer_list<int> values, int bytes) {
  std::string text;
  for (const int value : values)
    for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> 8 * i);
  return text;
}

std::string Png() {
  const Picture ramp = Ramp();
  std::vector<Color> palette;
  std::vector<uint8_t> indices;
  for (size_t i = 0; i < ramp.rgb.size(); i += 3) {
    indices.push_back(palette.size());
    palette.push_back({ramp.rgb[i], ramp.rgb[i + 1], ramp.rgb[i + 2]});
  }
  return EncodePalettePng(indices, kWidth, palette);
}

// The rows run upwards, and blue comes first.
std::string Bmp() {
  std::string file = "BM" + LittleEndian({0, 0, 54, 40, kWidth, kHeight}, 4) +
                     LittleEndian({1, 24}, 2) + std::string(24, '\0');
  const Picture ramp = Ramp();
  for (int y = kHeight - 1; y >= 0; --y)
    for (int i = 0; i < 3 * kWidth; ++i)
      file += static_cast<char>(ramp.row(y)[i + 2 - 2 * (i % 3)]);
  return file;
}

std::string Tiff() {
  const Picture ramp = Ramp();
  const int bytes = static_cast<int>(ramp.rgb.size());
  std::string file =
      "II" + LittleEndian({42}, 2) + LittleEndian({8 + bytes}, 4);
  file.append(ramp.rgb.begin(), ramp.rgb.end());
  const std::map<int, int> tags = {{256, kWidth}, {257, kHeight}, {258, 8},
                                   {262, 2},      {273, 8},       {277, 3},
                                   {279, bytes}};
  file += LittleEndian({static_cast<int>(tags.size())}, 2);
  for (const auto& [tag, value] : tags)
    file += LittleEndian({tag, 3}, 2) + LittleEndian({1, value}, 4);
  return file + LittleEndian({0}, 4);
}

std::string Pdf() {
  std::ostringstream file;
  SearchablePdf pdf(file);
  pdf.Add({Ramp(), {kWidth, kHeight}});
  pdf.Finish();
  return file.str();
}

struct Sample {
  std::string name;
  std::string file;
  int tolerance = 0;
};

std::vector<Sample> Samples() {
  return {{"PNG", Png()},
          {"BMP", Bmp()},
          {"TIFF", Tiff()},
          {"JPEG", EncodeJpeg(Ramp()), 6},
          {"PDF", Pdf(), 6}};
}

void ExpectRamp(const Picture& picture, int tolerance) {
  const Picture ramp = Ramp();
  ASSERT_EQ(picture.width, kWidth);
  ASSERT_EQ(picture.height, kHeight);
  for (size_t i = 0; i < ramp.rgb.size(); ++i)
    ASSERT_NEAR(picture.rgb[i], ramp.rgb[i], tolerance) << "at byte " << i;
}

TEST(Documents, EveryFormatGivesItsPixels) {
  for (const Sample& sample : Samples()) {
    SCOPED_TRACE(sample.name);
    const Document document = Document::Parse(sample.file);
    EXPECT_EQ(document.pages(), 1);
    ExpectRamp(document.Decode(0), sample.tolerance);
    EXPECT_TRUE(Throws([&] { document.Decode(1); }, {"no page"}));
  }
}

TEST(Documents, APagePastTheLimitIsRefused) {
  for (const Sample& sample : Samples()) {
    const auto decode = [&](int64_t limit) {
      Document::Parse(sample.file, {.max_pixels = limit}).Decode(0);
    };
    decode(kWidth * kHeight);
    EXPECT_TRUE(Throws([&] { decode(kWidth * kHeight - 1); }, {"8x6", "47"},
                       ErrorCode::kResourceExhausted))
        << sample.name;
  }
}

TEST(Documents, AFileThatIsCutShortIsRefusedOrWhole) {
  for (const Sample& sample : Samples()) {
    size_t refusals = 0;
    for (size_t size = 0; size < sample.file.size(); ++size) {
      SCOPED_TRACE(StrCat(sample.name, " cut to ", size));
      try {
        ExpectRamp(Document::Parse(sample.file.substr(0, size)).Decode(0),
                   sample.tolerance);
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::kBadFile) << error.what();
        ++refusals;
      }
    }
    EXPECT_GT(refusals, sample.file.size() / 2) << sample.name;
  }
}

TEST(Documents, ADamagedFileGivesAPictureOrAnError) {
  std::mt19937 random(17);
  for (const Sample& sample : Samples()) {
    int refusals = 0;
    for (int turn = 0; turn < 500; ++turn) {
      std::string file = sample.file;
      for (int i = 0; i <= turn % 3; ++i)
        file[random() % file.size()] = static_cast<char>(random());
      Picture picture(1, 1);
      try {
        picture = Document::Parse(file, {.max_pixels = 1 << 16}).Decode(0);
      } catch (const Error&) {
        ++refusals;
      }
      CheckPicture(picture);
    }
    EXPECT_GT(refusals, 0) << sample.name;
  }
}

TEST(Documents, TransparentPixelsLieOnAGroundThatContrasts) {
  const uint8_t dark[] = {0, 0, 0, 255, 0, 0, 0, 0, 0, 0, 0, 128};
  EXPECT_THAT(Flatten(dark, 3, 1).rgb,
              testing::ElementsAre(0, 0, 0, 255, 255, 255, 127, 127, 127));
  const uint8_t light[] = {255, 255, 255, 255, 255, 255, 255, 0};
  EXPECT_THAT(Flatten(light, 2, 1).rgb,
              testing::ElementsAre(255, 255, 255, 0, 0, 0));
  const uint8_t both[20] = {255, 255, 255, 255, 0, 0, 0, 255};
  EXPECT_EQ(Flatten(both, 5, 1).rgb.back(), 128);
}

TEST(Documents, AFolderListsItsPicturesInTheOrderOfTheirNumbers) {
  const TempFolder folder;
  for (const char* name : {"inner", "out"})
    std::filesystem::create_directory(folder / name);
  for (const char* name : {"p10.PNG", "p2.png", ".hidden.png", "no extension",
                           "inner/第 1 页.png", "out/p2.marked.jpg"})
    WriteFile(folder / name, Png());
  WriteFile(folder / "notes.txt", "BM is not a bitmap.");
  Strings names;
  for (const FolderEntry& entry : ListFolder(folder.path(), folder / "out"))
    names.push_back(entry.path.lexically_relative(folder.path()));
  EXPECT_EQ(names, (Strings{"inner/第 1 页.png", "no extension", "p2.png",
                            "p10.PNG"}));
}

}  // namespace
}  // namespace paddle_ops::vision

#include <tiffio.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/vision/codecs/decoder.h"
#include "paddle_ops/vision/image/resize.h"

namespace paddle_ops::vision {
namespace {

// One thread's view of a TIFF file.
class TiffFile {
 public:
  TiffFile(const Source& source, const DocumentOptions& options)
      : source_(source) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> open(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(open.get(), Note, &error_);
    TIFFOpenOptionsSetWarningHandlerExtR(open.get(), Note, &warning_);
    // A tile may claim to be far larger than its picture.
    TIFFOpenOptionsSetMaxSingleMemAlloc(
        open.get(),
        8 * std::clamp<int64_t>(options.max_pixels, 1 << 24, int64_t{1} << 40));
    tiff_ = TIFFClientOpenExt(
        "", "rm", this, Read,
        [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, Seek,
        [](thandle_t) { return 0; },
        [](thandle_t file) -> toff_t { return Of(file).source_.size(); },
        nullptr, nullptr, open.get());
    Check(tiff_ != nullptr);
  }
  ~TiffFile() { TIFFClose(tiff_); }
  TiffFile(const TiffFile&) = delete;

  TIFF* get() const { return tiff_; }

  template <class T>
  T Field(uint32_t tag, T absent) const {
    TIFFGetField(tiff_, tag, &absent);
    return absent;
  }

  void Check(bool has_worked) const {
    if (!has_worked)
      Fail(ErrorCode::kBadFile,
           "TIFF: ", error_.empty() ? "the file is damaged" : error_);
  }

 private:
  static TiffFile& Of(thandle_t file) { return *static_cast<TiffFile*>(file); }

  static int Note(TIFF*, void* to, const char*, const char* format,
                  va_list arguments) {
    char message[256];
    std::vsnprintf(message, sizeof message, format, arguments);
    *static_cast<std::string*>(to) = message;
    return 1;
  }

  static tmsize_t Read(thandle_t handle, void* to, tmsize_t bytes) {
    TiffFile& file = Of(handle);
    const size_t count = file.source_.Read(file.offset_, to, bytes);
    file.offset_ += count;
    return static_cast<tmsize_t>(count);
  }

  static toff_t Seek(thandle_t handle, toff_t offset, int origin) {
    TiffFile& file = Of(handle);
    if (origin == SEEK_CUR) offset += file.offset_;
    if (origin == SEEK_END) offset += file.source_.size();
    return file.offset_ = offset;
  }

  const Source& source_;
  uint64_t offset_ = 0;
  std::string error_;
  std::string warning_;
  TIFF* tiff_ = nullptr;
};

class TiffDecoder final : public Decoder {
 public:
  TiffDecoder(std::unique_ptr<Source> source, const DocumentOptions& options)
      : source_(std::move(source)), options_(options) {
    const TiffFile file(*source_, options_);
    for (;;) {
      // Thumbnails and masks are not pages.
      if (directories_.empty() ||
          (file.Field<uint32_t>(TIFFTAG_SUBFILETYPE, 0) &
           (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
        directories_.push_back(TIFFCurrentDirOffset(file.get()));
      if (TIFFLastDirectory(file.get()) != 0) break;
      if (TIFFReadDirectory(file.get()) == 0) {
        // The pages so far can be read, and one more reports the damage.
        directories_.push_back(kDamaged);
        break;
      }
    }
  }

  int pages() const override { return static_cast<int>(directories_.size()); }

  Picture Decode(int page) const override {
    if (directories_[page] == kDamaged)
      Fail(ErrorCode::kBadFile,
           "TIFF: from here on it is damaged or cut short");
    const TiffFile file(*source_, options_);
    file.Check(TIFFSetSubDirectory(file.get(), directories_[page]) != 0);
    const auto width = file.Field<uint32_t>(TIFFTAG_IMAGEWIDTH, 0);
    const auto height = file.Field<uint32_t>(TIFFTAG_IMAGELENGTH, 0);
    CheckSize(width, height, options_);
    // libtiff only flips, so it is asked for the rows as they are stored.
    const int orientation =
        file.Field<uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    std::vector<uint32_t> rgba(size_t{width} * height);
    file.Check(TIFFReadRGBAImageOriented(file.get(), width, height, rgba.data(),
                                         orientation, 1) != 0);
    Picture picture =
        Flatten(reinterpret_cast<const uint8_t*>(rgba.data()),
                static_cast<int>(width), static_cast<int>(height), true);
    rgba = {};
    return Orient(WithSquarePixels(file, std::move(picture)), orientation);
  }

 private:
  static constexpr uint64_t kDamaged = 0;

  // A fax has half as many rows to the inch as columns.
  Picture WithSquarePixels(const TiffFile& file, Picture picture) const {
    const double across = file.Field<float>(TIFFTAG_XRESOLUTION, 0);
    const double stretch = across / file.Field<float>(TIFFTAG_YRESOLUTION, 0);
    if (stretch > 1.5 && stretch < 4.5) {
      const double height = std::round(picture.height * stretch);
      CheckSize(picture.width, height, options_);
      picture = Resize(picture, picture.width, static_cast<int>(height),
                       Filter::kLinear);
    }
    const int unit = file.Field<uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    if (unit != RESUNIT_NONE)
      picture.dpi = across * (unit == RESUNIT_CENTIMETER ? 2.54 : 1);
    return picture;
  }

  std::unique_ptr<Source> source_;
  DocumentOptions options_;
  // Where in the file each page is described.
  std::vector<uint64_t> directories_;
};

}  // namespace

std::unique_ptr<Decoder> OpenTiff(std::unique_ptr<Source> source,
                                  const DocumentOptions& options) {
  return std::make_unique<TiffDecoder>(std::move(source), options);
}

}  // namespace paddle_ops::vision

#include <algorithm>
#include <cstring>

#include "paddle_ops/vision/codecs/decoder.h"

namespace paddle_ops::vision {

int ExifOrientation(std::string_view exif) {
  using std::string_view_literals::operator""sv;
  constexpr uint32_t kOrientationTag = 0x112;
  constexpr size_t kEntryBytes = 12;
  if (exif.starts_with("Exif\0\0"sv)) exif.remove_prefix(6);
  const bool is_big_endian = exif.starts_with("MM");
  const auto number = [&](size_t offset, size_t bytes) {
    uint32_t value = 0;
    for (size_t i = 0; i < bytes && offset + bytes <= exif.size(); ++i)
      value =
          value << 8 | static_cast<uint8_t>(
                           exif[offset + (is_big_endian ? i : bytes - 1 - i)]);
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t i = 0; i < number(directory, 2); ++i) {
    const size_t entry = directory + 2 + i * kEntryBytes;
    if (number(entry, 2) == kOrientationTag)
      return static_cast<int>(number(entry + 8, 2));
  }
  return 1;
}

Picture Orient(Picture picture, int orientation) {
  if (orientation < 2 || orientation > 8) return picture;
  const bool transposes = orientation >= 5;
  // These say which axes of the stored picture run backwards.
  const bool flips_x = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool flips_y = orientation == 3 || orientation == 4 ||
                       orientation == 6 || orientation == 7;
  Picture upright(transposes ? picture.height : picture.width,
                  transposes ? picture.width : picture.height);
  upright.dpi = picture.dpi;
  // A strip of columns keeps the rows that a transposition reads in the cache.
  constexpr int kStrip = 64;
  for (int left = 0; left < upright.width; left += kStrip) {
    for (int y = 0; y < upright.height; ++y) {
      for (int x = left; x < std::min(left + kStrip, upright.width); ++x) {
        const int column = transposes ? y : x;
        const int row = transposes ? x : y;
        std::memcpy(upright.row(y) + 3 * x,
                    picture.row(flips_y ? picture.height - 1 - row : row) +
                        3 * (flips_x ? picture.width - 1 - column : column),
                    3);
      }
    }
  }
  return upright;
}

}  // namespace paddle_ops::vision

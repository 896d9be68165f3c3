#include <png.h>

#include <cstring>
#include <new>
#include <vector>

#include "paddle_ops/vision/codecs/decoder.h"
#include "paddle_ops/vision/codecs/encoders.h"
#include "paddle_ops/vision/codecs/jump.h"

namespace paddle_ops::vision {
namespace {

constexpr double kMetresInAnInch = 0.0254;

void OnError(png_structp png, const char* message) {
  static_cast<ErrorJump*>(png_get_error_ptr(png))->Jump(message);
}

void ReadBytes(png_structp png, png_bytep to, size_t bytes) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (bytes > rest.size()) png_error(png, "the file is cut short");
  std::memcpy(to, rest.data(), bytes);
  rest.remove_prefix(bytes);
}

// The simplified API applies gamma and drops EXIF, so it only writes.
struct Reader {
  ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }

  ErrorJump jump{"PNG"};
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, &jump, OnError, [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);
};

std::string Write(png_image image, const void* pixels, const void* palette) {
  image.version = PNG_IMAGE_VERSION;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels, 0,
                                palette) == 0)
    Fail(ErrorCode::kInternal, "PNG: ", std::string(image.message));
  return file.substr(0, size);
}

}  // namespace

Picture DecodePng(std::string_view file, const DocumentOptions& options) {
  Reader reader;
  if (reader.info == nullptr) throw std::bad_alloc();
  png_structp png = reader.png;
  png_infop info = reader.info;
  reader.jump.Guard([&] {
    png_set_read_fn(png, &file, ReadBytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
  });
  const uint32_t width = png_get_image_width(png, info);
  const uint32_t height = png_get_image_height(png, info);
  CheckSize(width, height, options);
  reader.jump.Guard([&] {
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });
  const size_t row_bytes = png_get_rowbytes(png, info);
  std::vector<uint8_t> pixels(row_bytes * height);
  std::vector<png_bytep> rows(height);
  for (size_t y = 0; y < height; ++y) rows[y] = &pixels[y * row_bytes];
  reader.jump.Guard([&] {
    png_read_image(png, rows.data());
    // An EXIF chunk may follow the pixels.
    if (!file.empty()) png_read_end(png, info);
  });

  Picture picture;
  picture.width = static_cast<int>(width);
  picture.height = static_cast<int>(height);
  if (png_get_channels(png, info) == 4) {
    picture = Flatten(pixels.data(), picture.width, picture.height);
  } else {
    picture.rgb = std::move(pixels);
  }
  picture.dpi = png_get_x_pixels_per_meter(png, info) * kMetresInAnInch;
  png_uint_32 exif_bytes = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(png, info, &exif_bytes, &exif);
  return Orient(std::move(picture),
                ExifOrientation({reinterpret_cast<char*>(exif), exif_bytes}));
}

std::string EncodePalettePng(std::span<const uint8_t> pixels, int width,
                             std::span<const Color> palette) {
  return Write({.width = static_cast<png_uint_32>(width),
                .height = static_cast<png_uint_32>(pixels.size() / width),
                .format = PNG_FORMAT_RGB_COLORMAP,
                .colormap_entries = static_cast<png_uint_32>(palette.size())},
               pixels.data(), palette.data());
}

std::string EncodeDeepPng(std::span<const uint16_t> pixels, int width) {
  return Write({.width = static_cast<png_uint_32>(width),
                .height = static_cast<png_uint_32>(pixels.size() / width),
                .format = PNG_FORMAT_LINEAR_Y},
               pixels.data(), nullptr);
}

}  // namespace paddle_ops::vision

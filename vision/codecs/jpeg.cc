#include <cstdio>
// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
#include <jpeglib.h>
// This comment keeps that order.
#include <jerror.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "paddle_ops/vision/codecs/decoder.h"
#include "paddle_ops/vision/codecs/encoders.h"
#include "paddle_ops/vision/codecs/jump.h"

namespace paddle_ops::vision {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;
constexpr int kQuality = 88;
// Each scan passes over the whole picture, and real files have about ten.
constexpr int kMostScans = 500;

[[noreturn]] void OnError(j_common_ptr codec) {
  char message[JMSG_LENGTH_MAX];
  codec->err->format_message(codec, message);
  static_cast<ErrorJump*>(codec->client_data)->Jump(message);
}

// After these warnings libjpeg would make the missing pixels up.
void OnMessage(j_common_ptr codec, int level) {
  const int code = codec->err->msg_code;
  if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                    code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
    OnError(codec);
}

void OnProgress(j_common_ptr codec) {
  if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > kMostScans)
    static_cast<ErrorJump*>(codec->client_data)->Jump("it has too many scans");
}

// Owns a compressor or a decompressor.
template <class State>
struct Codec {
  Codec() {
    state.err = jpeg_std_error(&errors);
    errors.error_exit = OnError;
    errors.emit_message = OnMessage;
    state.client_data = &jump;
  }
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }
  Codec(const Codec&) = delete;

  State state{};
  jpeg_error_mgr errors{};
  ErrorJump jump{"JPEG"};
};

int OrientationOf(const jpeg_decompress_struct& state) {
  for (auto* marker = state.marker_list; marker != nullptr;
       marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data),
                                marker->data_length);
    if (data.starts_with("Exif")) return ExifOrientation(data);
  }
  return 1;
}

// Adobe's convention, which writers follow, stores 255 for no ink.
void InksToRgb(const uint8_t* cmyk, int width, uint8_t* rgb) {
  for (int x = 0; x < width; ++x, cmyk += 4)
    for (int c = 0; c < 3; ++c) *rgb++ = (cmyk[c] * cmyk[3] + 127) / 255;
}

}  // namespace

Picture DecodeJpeg(std::string_view file, const DocumentOptions& options) {
  Codec<jpeg_decompress_struct> codec;
  jpeg_decompress_struct& state = codec.state;
  jpeg_progress_mgr progress{.progress_monitor = OnProgress};
  codec.jump.Guard([&] {
    jpeg_create_decompress(&state);
    state.progress = &progress;
    jpeg_mem_src(&state, reinterpret_cast<const uint8_t*>(file.data()),
                 file.size());
    jpeg_save_markers(&state, kExifMarker, 0xFFFF);
    jpeg_read_header(&state, TRUE);
  });
  CheckSize(state.image_width, state.image_height, options);
  Picture picture(static_cast<int>(state.image_width),
                  static_cast<int>(state.image_height));
  // The units are none, the inch and the centimetre.
  picture.dpi = state.X_density * (state.density_unit == 2   ? 2.54
                                   : state.density_unit == 1 ? 1
                                                             : 0);
  const bool has_inks = state.num_components == 4;
  std::vector<uint8_t> inks(has_inks ? size_t{4} * picture.width : 0);
  state.out_color_space = has_inks ? JCS_CMYK : JCS_RGB;
  codec.jump.Guard([&] {
    jpeg_start_decompress(&state);
    for (int y = 0; y < picture.height; ++y) {
      uint8_t* row = has_inks ? inks.data() : picture.row(y);
      jpeg_read_scanlines(&state, &row, 1);
      if (has_inks) InksToRgb(row, picture.width, picture.row(y));
    }
  });
  return Orient(std::move(picture), OrientationOf(state));
}

std::string EncodeJpeg(const Picture& picture) {
  Codec<jpeg_compress_struct> codec;
  jpeg_compress_struct& state = codec.state;
  uint8_t* bytes = nullptr;
  unsigned long size = 0;  // It has libjpeg's type.
  codec.jump.Guard([&] {
    jpeg_create_compress(&state);
    jpeg_mem_dest(&state, &bytes, &size);
    state.image_width = picture.width;
    state.image_height = picture.height;
    state.input_components = 3;
    state.in_color_space = JCS_RGB;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, kQuality, TRUE);
    jpeg_start_compress(&state, TRUE);
    for (int y = 0; y < picture.height; ++y) {
      auto* row = const_cast<uint8_t*>(picture.row(y));
      jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
  });
  const std::unique_ptr<uint8_t, decltype(&std::free)> owner(bytes, std::free);
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace paddle_ops::vision

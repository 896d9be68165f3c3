// Every function is thread-safe, and returns the bytes of a file or a stream.

#ifndef PADDLE_OPS_VISION_CODECS_ENCODERS_H_
#define PADDLE_OPS_VISION_CODECS_ENCODERS_H_

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "paddle_ops/vision/picture.h"

namespace paddle_ops::vision {

// JPEG cannot hold a longer side.
inline constexpr int kLongestJpegSide = 65500;

using Color = std::array<uint8_t, 3>;

std::string EncodeJpeg(const Picture& picture);
// Each pixel is an index into the palette.
std::string EncodePalettePng(std::span<const uint8_t> pixels, int width,
                             std::span<const Color> palette);
// The pixels have 16 bits of grey.
std::string EncodeDeepPng(std::span<const uint16_t> pixels, int width);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_CODECS_ENCODERS_H_

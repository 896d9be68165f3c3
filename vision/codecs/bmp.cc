#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ASSERT(condition) static_cast<void>(0)
#include <stb/stb_image.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/vision/codecs/decoder.h"

namespace paddle_ops::vision {
namespace {

// stb_image reads zeros past the end of a file, so this notes when it does.
struct Stream {
  std::string_view rest;
  bool is_overrun = false;
};

constexpr stbi_io_callbacks kCallbacks = {
    .read =
        [](void* user, char* to, int bytes) {
          auto& stream = *static_cast<Stream*>(user);
          stream.is_overrun |= stream.rest.empty();
          const size_t count = stream.rest.copy(to, bytes);
          stream.rest.remove_prefix(count);
          return static_cast<int>(count);
        },
    .skip =
        [](void* user, int bytes) {
          std::string_view& rest = static_cast<Stream*>(user)->rest;
          rest.remove_prefix(std::min<size_t>(bytes, rest.size()));
        },
    .eof =
        [](void* user) {
          return static_cast<Stream*>(user)->rest.empty() ? 1 : 0;
        }};

}  // namespace

Picture DecodeBmp(std::string_view file, const DocumentOptions& options) {
  int width = 0;
  int height = 0;
  Stream header{file};
  if (stbi_info_from_callbacks(&kCallbacks, &header, &width, &height,
                               nullptr) == 0)
    Fail(ErrorCode::kBadFile,
         "BMP: it is compressed, or its header is damaged");
  // A negative height means that the top row comes first.
  CheckSize(width, std::abs(static_cast<double>(height)), options);
  Stream stream{file};
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> rgba(
      stbi_load_from_callbacks(&kCallbacks, &stream, &width, &height, nullptr,
                               4),
      stbi_image_free);
  if (rgba == nullptr || stream.is_overrun)
    Fail(ErrorCode::kBadFile, "BMP: ",
         stream.is_overrun ? "the file is cut short" : stbi_failure_reason());
  return Flatten(rgba.get(), width, height);
}

}  // namespace paddle_ops::vision

#include <webp/decode.h>
#include <webp/demux.h>

#include <memory>
#include <vector>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/vision/codecs/decoder.h"

namespace paddle_ops::vision {
namespace {

int OrientationOf(const WebPData& data) {
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(
      WebPDemux(&data), WebPDemuxDelete);
  WebPChunkIterator exif;
  if (WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) == 0) return 1;
  const int orientation = ExifOrientation(
      {reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
  WebPDemuxReleaseChunkIterator(&exif);
  return orientation;
}

}  // namespace

Picture DecodeWebp(std::string_view file, const DocumentOptions& options) {
  const WebPData data{reinterpret_cast<const uint8_t*>(file.data()),
                      file.size()};
  WebPBitstreamFeatures features;
  if (WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK)
    Fail(ErrorCode::kBadFile, "WebP: the header is damaged");
  if (features.has_animation != 0)
    Fail(ErrorCode::kUnsupported, "WebP: it is an animation");
  CheckSize(features.width, features.height, options);
  std::vector<uint8_t> rgba(size_t{4} * features.width * features.height);
  if (WebPDecodeRGBAInto(data.bytes, data.size, rgba.data(), rgba.size(),
                         4 * features.width) == nullptr)
    Fail(ErrorCode::kBadFile, "WebP: the file is damaged or cut short");
  return Orient(Flatten(rgba.data(), features.width, features.height),
                OrientationOf(data));
}

}  // namespace paddle_ops::vision

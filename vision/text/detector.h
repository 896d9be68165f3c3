#ifndef PADDLE_OPS_VISION_TEXT_DETECTOR_H_
#define PADDLE_OPS_VISION_TEXT_DETECTOR_H_

#include <filesystem>
#include <vector>

#include "paddle_ops/vision/description/yaml.h"
#include "paddle_ops/vision/image/geometry.h"
#include "paddle_ops/vision/image/planes.h"
#include "paddle_ops/vision/network.h"
#include "paddle_ops/vision/text/detail.h"
#include "paddle_ops/vision/text/text_map.h"

namespace paddle_ops::vision {

// Finds lines of text with a model of the DB kind. It looks at the picture
// shrunken, and then closer wherever there is detail that large lines do not
// explain. It works in tiles, so that its memory is bounded. Thread-safe.
class Detector {
 public:
  Detector(const std::filesystem::path& model, const Options& options);

  // Each rectangle is at least as long as it is high.
  std::vector<RotatedRect> FindLines(const Picture& picture) const;

 private:
  struct Line;

  void Describe(const Yaml& description);
  std::vector<RotatedRect> SearchWithBorder(const Picture& picture) const;
  std::vector<RotatedRect> Search(const Picture& picture) const;
  std::vector<Line> FindLargeLines(const Picture& picture,
                                   const Detail& detail) const;
  std::vector<Line> LookAt(const Picture& picture, double scale,
                           const Detail& detail) const;
  void MapTile(const Picture& picture, const Rect& tile, const Rect& kept,
               TextMap& map) const;

  Network network_;
  Normalization normalization_ = Normalization{.is_bgr = true}.Then(
      1 / 255.0, kImageNetMean, kImageNetDeviation);
  // These have the names that the description gives them.
  float thresh_ = 0.3F;
  float box_thresh_ = 0.6F;
  float unclip_ratio_ = 1.5F;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_DETECTOR_H_

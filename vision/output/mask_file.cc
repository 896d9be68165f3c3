#include <algorithm>

#include "paddle_ops/vision/output.h"
#include "paddle_ops/vision/output/palette.h"

namespace paddle_ops::vision {

std::string EncodeMask(const Mask& mask, int width) {
  Require(width > 0 && !mask.ids.empty() && mask.ids.size() % width == 0,
          "the mask has no rows of ", width, " pixels");
  if (std::ranges::max(mask.ids) > 255) return EncodeDeepPng(mask.ids, width);
  // Class 0 is the background, and stays black.
  std::vector<Color> palette(256);
  for (int id = 1; id < 256; ++id) palette[id] = ColorOf(id);
  return EncodePalettePng(
      std::vector<uint8_t>(mask.ids.begin(), mask.ids.end()), width, palette);
}

}  // namespace paddle_ops::vision

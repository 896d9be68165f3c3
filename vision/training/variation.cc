#include "paddle_ops/vision/training/variation.h"

#include <algorithm>
#include <cmath>

#include "paddle_ops/vision/image/resize.h"

namespace paddle_ops::vision {

// This is SplitMix64. The standard distributions differ between libraries.
float Variation::Between(float least, float most) {
  uint64_t bits = state_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return least + (most - least) * static_cast<float>(bits >> 40) * 0x1p-24F;
}

RotatedRect Variation::OfLine(RotatedRect whole) {
  const float height = whole.height;
  const float above = Between(-0.04F, 0.15F) * height;
  const float below = Between(-0.04F, 0.15F) * height;
  const float before = Between(0, 0.15F) * height;
  const float after = Between(0, 0.15F) * height;
  const float angle =
      Between(-0.12F, 0.12F) * height / std::max(whole.length, 2 * height);
  return {whole.centre + 0.5F * Point{after - before, below - above},
          {std::cos(angle), std::sin(angle)},
          whole.length + before + after,
          height + above + below};
}

RotatedRect Variation::OfScene(RotatedRect whole) {
  const float zoom = Between(0.85F, 1);
  const Point shift = {Between(-0.5F, 0.5F) * whole.length,
                       Between(-0.5F, 0.5F) * whole.height};
  // The ends of an oblong picture move no further than a square's corners.
  const float angle = Between(-0.1F, 0.1F) *
                      std::min(whole.length, whole.height) /
                      std::max(whole.length, whole.height);
  return {whole.centre + (1 - zoom) * shift,
          {std::cos(angle), std::sin(angle)},
          zoom * whole.length,
          zoom * whole.height};
}

void Variation::Relight(Picture& picture) {
  if (Between(0, 1) < 0.25F) {
    const float share = Between(0.55F, 0.9F);
    const auto shrunk = [&](int side) {
      return static_cast<int>(std::ceil(share * side));
    };
    picture = Resize(Resize(picture, shrunk(picture.width),
                            shrunk(picture.height), Filter::kArea),
                     picture.width, picture.height, Filter::kLinear);
  }
  const float contrast = Between(0.75F, 1.2F);
  const float light = Between(-20, 20);
  const float noise = Between(0, 10);
  float offsets[3];
  for (float& offset : offsets)
    offset = 128 * (1 - contrast) + light + Between(-6, 6);
  for (size_t i = 0; i < picture.rgb.size(); i += 3) {
    const float grain = Between(-noise, noise);
    for (size_t c = 0; c < 3; ++c) {
      const float value = contrast * picture.rgb[i + c] + offsets[c] + grain;
      picture.rgb[i + c] =
          static_cast<uint8_t>(std::lrint(std::clamp(value, 0.0F, 255.0F)));
    }
  }
}

}  // namespace paddle_ops::vision

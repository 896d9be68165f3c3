// Reads the lists of steps that the toolkits write.

#ifndef PADDLE_OPS_VISION_DESCRIPTION_STEPS_H_
#define PADDLE_OPS_VISION_DESCRIPTION_STEPS_H_

#include <array>
#include <string>
#include <vector>

#include "paddle_ops/vision/description/yaml.h"
#include "paddle_ops/vision/image/planes.h"

namespace paddle_ops::vision {

struct Step {
  // Throws kUnsupported, with the name.
  [[noreturn]] void Refuse() const;

  std::string name;
  Yaml settings;
  // Where it stands in the file.
  Yaml place;
};

// A step is `{type: Name, ...}` or `{Name: {...}}`.
std::vector<Step> StepsOf(const Yaml& list);

// A whole number of pixels, at least 1.
int SideOf(const Yaml& number);
// One number for every channel, or one for each.
std::array<double, 3> ChannelsOf(const Yaml& numbers,
                                 const std::array<double, 3>& absent);
// `before`, followed by the step's `mean` and `std`, which have these defaults.
Normalization Normalized(const Normalization& before, double factor,
                         const Yaml& settings,
                         const std::array<double, 3>& mean,
                         const std::array<double, 3>& deviation);
// The same for the NormalizeImage of PaddleClas and PaddleOCR.
Normalization NormalizedImage(const Normalization& before,
                              const Yaml& settings);
// `settings` are those of a step DecodeImage.
bool DecodesToBgr(const Yaml& settings);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_DESCRIPTION_STEPS_H_

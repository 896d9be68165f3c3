// Writes YAML. Every function is thread-safe.

#ifndef PADDLE_OPS_VISION_DESCRIPTION_YAML_TEXT_H_
#define PADDLE_OPS_VISION_DESCRIPTION_YAML_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/vision/description/yaml.h"

namespace paddle_ops::vision {

// These give what follows a key's colon or an item's dash, through its last
// line end. Lines after the first are indented by `depth` levels.
std::string YamlValue(const Yaml& node, int depth);
// Every reader takes the items for text, even `no` and `007`.
std::string YamlValue(const std::vector<std::string>& texts, int depth);

// The entries of a description, but for those that prepare the picture and read
// the result. The toolkits want some of them, such as the model's name.
std::string OtherEntries(const Yaml& description);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_DESCRIPTION_YAML_TEXT_H_

#ifndef PADDLE_OPS_VISION_PREDICT_LABEL_FILE_H_
#define PADDLE_OPS_VISION_PREDICT_LABEL_FILE_H_

#include <filesystem>
#include <string>
#include <vector>

namespace paddle_ops::vision {

// The names of the classes, from a file with one on each line. If every line
// starts with an id, as in PaddleClas's lists, the names go by those.
// Thread-safe.
std::vector<std::string> ReadLabels(const std::filesystem::path& file);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_PREDICT_LABEL_FILE_H_

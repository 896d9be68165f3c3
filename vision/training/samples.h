// Labelled pictures as users keep them. This header is not installed.

#ifndef PADDLE_OPS_VISION_TRAINING_SAMPLES_H_
#define PADDLE_OPS_VISION_TRAINING_SAMPLES_H_

#include <cstdint>
#include <filesystem>
#include <string>

#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/function_ref.h"

namespace paddle_ops::vision {

struct Sample {
  std::filesystem::path picture;
  // It is valid UTF-8, and is not empty.
  std::string label;
  // Its line in the label file, or 0 if it comes from a folder.
  int64_t line = 0;
  // If it is set, this says why there is no sample here.
  std::string problem;
  // Whether the label stood in quotes that were taken for a spreadsheet's.
  bool was_quoted = false;
};

// `data` is a file with a picture's path, a tab and its label on each line, or
// a folder with a folder for each label, but for `left_out`. It opens no
// picture of a label file. Thread-safe.
PADDLE_OPS_API void VisitSamples(const std::filesystem::path& data,
                                 const std::filesystem::path& left_out,
                                 FunctionRef<void(Sample)> visit);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TRAINING_SAMPLES_H_

#ifndef PADDLE_OPS_EXAMPLES_OCR_RECOGNITION_H_
#define PADDLE_OPS_EXAMPLES_OCR_RECOGNITION_H_

#include <filesystem>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "paddle_ops/framework/paddle_ops.h"

namespace ocr {

struct Reading {
  std::string text;
  float confidence = 0;
};

// `path` has one symbol on each line, or is an inference.yml.
std::vector<std::string> LoadDictionary(const std::filesystem::path& path);

// Turns over the lines that are upside down.
void TurnUpright(paddle_ops::Predictor& classifier,
                 std::vector<cv::Mat>& lines);

std::vector<Reading> Read(paddle_ops::Predictor& recogniser,
                          const std::vector<std::string>& dictionary,
                          const std::vector<cv::Mat>& lines);

}  // namespace ocr

#endif  // PADDLE_OPS_EXAMPLES_OCR_RECOGNITION_H_

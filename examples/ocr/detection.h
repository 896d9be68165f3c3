#ifndef PADDLE_OPS_EXAMPLES_OCR_DETECTION_H_
#define PADDLE_OPS_EXAMPLES_OCR_DETECTION_H_

#include <array>
#include <opencv2/core.hpp>
#include <vector>

#include "paddle_ops/framework/paddle_ops.h"

namespace ocr {

// Clockwise from the top left.
using Box = std::array<cv::Point2f, 4>;

// The lines of text in a BGR picture, in reading order.
std::vector<Box> FindLines(paddle_ops::Predictor& detector,
                           const cv::Mat& picture);

// Straightened, and turned on its side if it is tall.
cv::Mat Crop(const cv::Mat& picture, const Box& box);

}  // namespace ocr

#endif  // PADDLE_OPS_EXAMPLES_OCR_DETECTION_H_

#ifndef PADDLE_OPS_EXAMPLES_OCR_PLANES_H_
#define PADDLE_OPS_EXAMPLES_OCR_PLANES_H_

#include <opencv2/core.hpp>
#include <vector>

#include "paddle_ops/framework/paddle_ops.h"

namespace ocr {

struct Normalisation {
  cv::Scalar mean;
  cv::Scalar deviation;
};

// Runs a model on BGR pictures of one height, padded on the right to `width`,
// and returns its first output.
paddle_ops::Tensor RunOnPictures(paddle_ops::Predictor& model,
                                 const std::vector<cv::Mat>& pictures,
                                 int width, const Normalisation& normalisation);

}  // namespace ocr

#endif  // PADDLE_OPS_EXAMPLES_OCR_PLANES_H_

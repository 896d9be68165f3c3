// Turns the outputs of a network into answers. Every function is thread-safe.

#ifndef PADDLE_OPS_VISION_PREDICT_RESULTS_H_
#define PADDLE_OPS_VISION_PREDICT_RESULTS_H_

#include <vector>

#include "paddle_ops/framework/core/tensor.h"
#include "paddle_ops/vision/picture_model.h"
#include "paddle_ops/vision/predict/recipe.h"

namespace paddle_ops::vision {

// What the corners that a detector gives are measured in.
enum class BoxUnits { kOriginalPixels, kInputPixels, kInputSides };

// Throws if a classifier with that many classes does not suit the labels.
void CheckLabels(int64_t classes, const Recipe& recipe);
Label LabelOf(int64_t id, float score, const Recipe& recipe);

std::vector<Label> ToLabels(const Tensor& scores, const Recipe& recipe);
std::vector<Box> ToBoxes(const std::vector<Tensor>& outputs, BoxUnits units,
                         const Sizes& sizes, const Recipe& recipe);
Mask ToMask(const Tensor& output, const Sizes& sizes, const Recipe& recipe);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_PREDICT_RESULTS_H_

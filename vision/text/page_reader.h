#ifndef PADDLE_OPS_VISION_TEXT_PAGE_READER_H_
#define PADDLE_OPS_VISION_TEXT_PAGE_READER_H_

#include <vector>

#include "paddle_ops/vision/text/recognizer.h"
#include "paddle_ops/vision/text/turn_classifier.h"

namespace paddle_ops::vision {

// Reads the lines that a detector has found, each the right way up, and gives
// those that score enough in reading order. `classifier` may be null.
// Thread-safe.
std::vector<TextLine> ReadPage(const Picture& picture,
                               std::vector<RotatedRect> rects,
                               const Recognizer& recognizer,
                               const TurnClassifier* classifier,
                               float min_score, ThreadPool& pool);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_PAGE_READER_H_

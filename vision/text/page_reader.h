#ifndef PADDLE_OPS_VISION_TEXT_PAGE_READER_H_
#define PADDLE_OPS_VISION_TEXT_PAGE_READER_H_

#include <vector>

#include "paddle_ops/vision/text/detector.h"
#include "paddle_ops/vision/text/recognizer.h"
#include "paddle_ops/vision/text/turn_classifier.h"

namespace paddle_ops::vision {

// Reads the lines of a picture, each the right way up, and gives those that
// score enough in reading order. Without a detector, the picture is one line.
// `classifier` may be null too. Thread-safe.
std::vector<TextLine> ReadPage(const Picture& picture, const Detector* detector,
                               const Recognizer& recognizer,
                               const TurnClassifier* classifier,
                               float min_score, ThreadPool& pool);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_PAGE_READER_H_

// Every function is thread-safe.

#ifndef PADDLE_OPS_VISION_TEXT_READING_ORDER_H_
#define PADDLE_OPS_VISION_TEXT_READING_ORDER_H_

#include <vector>

#include "paddle_ops/vision/image/geometry.h"
#include "paddle_ops/vision/ocr.h"

namespace paddle_ops::vision {

// The axis along which most of the text runs. It points right or, if the lines
// are upright, down.
Point MainAxis(const std::vector<RotatedRect>& lines);

// Sorts a page whose text runs in `direction`. Columns of prose come one after
// the other, and all else, such as a table or a receipt, goes by rows.
void SortForReading(std::vector<TextLine>& lines, Point direction);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_READING_ORDER_H_

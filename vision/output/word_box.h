#ifndef PADDLE_OPS_VISION_OUTPUT_WORD_BOX_H_
#define PADDLE_OPS_VISION_OUTPUT_WORD_BOX_H_

#include "paddle_ops/vision/image/geometry.h"
#include "paddle_ops/vision/ocr.h"

namespace paddle_ops::vision {

inline Quad WordBox(const TextLine& line, const Word& word) {
  const Quad& box = line.box;
  const Point top = box[1] - box[0];
  const Point bottom = box[2] - box[3];
  return {box[0] + word.begin * top, box[0] + word.end * top,
          box[3] + word.end * bottom, box[3] + word.begin * bottom};
}

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_OUTPUT_WORD_BOX_H_

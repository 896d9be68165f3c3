// The whole API of the vision library, PaddleOps::vision.

#ifndef PADDLE_OPS_VISION_VISION_H_
#define PADDLE_OPS_VISION_VISION_H_

// IWYU pragma: begin_exports
#include "paddle_ops/vision/document.h"
#include "paddle_ops/vision/folder.h"
#include "paddle_ops/vision/ocr.h"
#include "paddle_ops/vision/output.h"
#include "paddle_ops/vision/page_queue.h"
#include "paddle_ops/vision/picture_model.h"
// IWYU pragma: end_exports

#endif  // PADDLE_OPS_VISION_VISION_H_

#ifndef PADDLE_OPS_VISION_CODECS_PDF_H_
#define PADDLE_OPS_VISION_CODECS_PDF_H_

#include <string>

#include "paddle_ops/vision/picture.h"

namespace paddle_ops::vision {

// Draws the first page of a PDF file over the whole picture. Thread-safe.
void DrawPdf(std::string file, Picture& picture);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_CODECS_PDF_H_

#ifndef PADDLE_OPS_VISION_TEXT_MARGINS_H_
#define PADDLE_OPS_VISION_TEXT_MARGINS_H_

#include <span>

#include "paddle_ops/vision/image/geometry.h"

namespace paddle_ops::vision {

// What the recogniser is shown of one of `lines`: its box, with some of the
// room above and below it. A detector's box often clips the tails of letters,
// and a taller crop is scaled to fewer pixels, so it also reads faster.
// Thread-safe.
RotatedRect WithMargins(const RotatedRect& line,
                        std::span<const RotatedRect> lines);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_MARGINS_H_

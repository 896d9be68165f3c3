#ifndef PADDLE_OPS_PLATFORM_MARKED_TEXT_H_
#define PADDLE_OPS_PLATFORM_MARKED_TEXT_H_

#include <string>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Editors and shells on Windows add a byte-order mark, and may write UTF-16.
// This turns such text into plain UTF-8, and leaves any other as it is.
PADDLE_OPS_API void DecodeMarkedText(std::string& text);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_MARKED_TEXT_H_

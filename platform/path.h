#ifndef PADDLE_OPS_PLATFORM_PATH_H_
#define PADDLE_OPS_PLATFORM_PATH_H_

#include <filesystem>
#include <string_view>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Our text is UTF-8, but on Windows a path's own conversions may not be. So
// text becomes a path here, and a path becomes text through StrCat(). Windows
// has no name for text that is not UTF-8, and there it throws kInvalidArgument.
// Thread-safe.
PADDLE_OPS_API std::filesystem::path PathOf(std::string_view text);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_PATH_H_

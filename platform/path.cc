#include "paddle_ops/platform/path.h"

#include <string>
#include <system_error>

#include "paddle_ops/platform/error.h"

namespace paddle_ops {

std::filesystem::path PathOf(std::string_view text) {
  try {
    return std::u8string(text.begin(), text.end());
  } catch (const std::system_error&) {
    Fail(ErrorCode::kInvalidArgument, "the path '", text, "' is not UTF-8");
  }
}

}  // namespace paddle_ops

#include "paddle_ops/framework/api/version.h"

#include <string_view>

namespace paddle_ops {

std::string_view Version() { return PADDLE_OPS_VERSION; }

}  // namespace paddle_ops

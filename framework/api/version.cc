#include "paddle_ops/framework/api/version.h"

#include <string_view>

#include "paddle_ops/platform/release.h"

namespace paddle_ops {

static_assert(std::string_view(kHeaderRelease) == PADDLE_OPS_VERSION);

std::string_view Version() { return PADDLE_OPS_VERSION; }

}  // namespace paddle_ops

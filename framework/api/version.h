#ifndef PADDLE_OPS_FRAMEWORK_API_VERSION_H_
#define PADDLE_OPS_FRAMEWORK_API_VERSION_H_

#include <string_view>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Of the library that is linked, such as "0.1.0".
PADDLE_OPS_API std::string_view Version();

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_VERSION_H_

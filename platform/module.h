// Optional back ends, as shared objects that are loaded on first use.

#ifndef PADDLE_OPS_PLATFORM_MODULE_H_
#define PADDLE_OPS_PLATFORM_MODULE_H_

#include <string_view>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Loads libpaddle_ops_<name>.so from the library's run path, and returns the
// object that it offers, which lives as long as the process. Throws
// kUnavailable with the cause. Thread-safe.
PADDLE_OPS_API const void* LoadModule(std::string_view name);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_MODULE_H_

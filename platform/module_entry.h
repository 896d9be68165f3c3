// The one function that a module exports.

#ifndef PADDLE_OPS_PLATFORM_MODULE_ENTRY_H_
#define PADDLE_OPS_PLATFORM_MODULE_ENTRY_H_

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Its layout never changes, so that a module of any release can be refused.
struct ModuleEntry {
  const char* version;
  const void* object;
};

extern "C" PADDLE_OPS_API ModuleEntry PaddleOpsModule();

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_MODULE_ENTRY_H_

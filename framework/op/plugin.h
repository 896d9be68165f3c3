#ifndef PADDLE_OPS_FRAMEWORK_OP_PLUGIN_H_
#define PADDLE_OPS_FRAMEWORK_OP_PLUGIN_H_

// Operators in a shared object of their own.
#include <filesystem>

#include "paddle_ops/framework/op/registry.h"
#include "paddle_ops/platform/module_entry.h"
#include "paddle_ops/platform/release.h"

namespace paddle_ops {

using RegisterFunction = void (*)(OpRegistry&);

// Adds the operators of a plugin to the global registry. It runs the plugin's
// code, which stays loaded. Thread-safe.
PADDLE_OPS_API void LoadPlugin(const std::filesystem::path& path);

// Makes a shared object a plugin. `function` is a RegisterFunction.
#define PADDLE_OPS_PLUGIN(function)                                       \
  extern "C" PADDLE_OPS_API ::paddle_ops::ModuleEntry PaddleOpsPlugin() { \
    static const ::paddle_ops::RegisterFunction kFunction = (function);   \
    return {::paddle_ops::kHeaderRelease, &kFunction};                    \
  }

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_PLUGIN_H_

#include "paddle_ops/framework/op/plugin.h"

#include "paddle_ops/platform/module.h"

namespace paddle_ops {

void LoadPlugin(const std::filesystem::path& path) {
  // A bare name would be searched for in the system's folders.
  const void* object = LoadSharedObject(
      (std::filesystem::path(".") / path).string(), "PaddleOpsPlugin");
  (*static_cast<const RegisterFunction*>(object))(OpRegistry::Global());
}

}  // namespace paddle_ops

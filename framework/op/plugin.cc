#include "paddle_ops/framework/op/plugin.h"

#include <bitset>
#include <mutex>

#include "paddle_ops/framework/op/op_info.h"
#include "paddle_ops/platform/fork.h"
#include "paddle_ops/platform/module.h"
#include "paddle_ops/platform/text.h"

namespace paddle_ops {

void LoadPlugin(const std::filesystem::path& path) {
  // A bare name would be searched for in the system's folders.
  const void* object = LoadSharedObject(StrCat("." / path), "PaddleOpsPlugin");
  (*static_cast<const RegisterFunction*>(object))(OpRegistry::Global());
}

void LoadKernelModule(BackEndKind back_end) {
  if (back_end != BackEndKind::kCuda && back_end != BackEndKind::kOneDnn)
    return;
  static std::mutex mutex;
  static std::bitset<4> loaded;
  const ForkBarrier barrier;
  const std::lock_guard lock(mutex);
  if (loaded[static_cast<size_t>(back_end)]) return;
  const void* object = LoadModule(BackEndName(back_end), "PaddleOpsPlugin");
  (*static_cast<const RegisterFunction*>(object))(OpRegistry::Global());
  loaded.set(static_cast<size_t>(back_end));
}

}  // namespace paddle_ops

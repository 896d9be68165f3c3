#ifndef PADDLE_OPS_FRAMEWORK_OP_KERNEL_RESOURCES_H_
#define PADDLE_OPS_FRAMEWORK_OP_KERNEL_RESOURCES_H_

#include <cstddef>
#include <cstdint>

#include "paddle_ops/framework/op/kernel_context.h"

namespace paddle_ops {

// What one thread lends to its kernels. It borrows all but the scratch. Not
// thread-safe.
struct KernelResources {
  // It advances `seed`, or is 0 if that is.
  uint64_t NextSeed();

  Device* device = nullptr;
  ThreadPool* pool = nullptr;
  const Logger* logger = nullptr;
  Profiler::Track* track = nullptr;
  AlignedArray<std::byte> scratch;
  uint64_t seed = 0;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_KERNEL_RESOURCES_H_

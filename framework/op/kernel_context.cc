#include "paddle_ops/framework/op/kernel_context.h"

#include <cstdint>
#include <random>

#include "paddle_ops/framework/op/kernel_resources.h"
#include "paddle_ops/platform/per_thread.h"

namespace paddle_ops {

uint64_t KernelResources::NextSeed() {
  if (seed == 0) return 0;
  std::mt19937_64 engine(seed);
  seed = engine() | 1U;
  return engine() | 1U;
}

uint64_t KernelContext::DrawSeed() const {
  if (resources_.seed != 0) return resources_.NextSeed();
  // An engine that lasted would give the same numbers in every forked child.
  return std::uniform_int_distribution<uint64_t>()(
      PerThread<std::random_device>());
}

Device& KernelContext::device() const { return *resources_.device; }

ThreadPool& KernelContext::pool() const { return *resources_.pool; }

const Logger& KernelContext::logger() const { return *resources_.logger; }

Profiler::Track* KernelContext::track() const { return resources_.track; }

void* KernelContext::ScratchBytes(int64_t bytes) const {
  if (resources_.scratch.size() < static_cast<size_t>(bytes)) {
    // The old block goes first, so that the two never exist at once.
    resources_.scratch = {};
    resources_.scratch = AlignedArray<std::byte>(bytes);
  }
  return resources_.scratch.data();
}

}  // namespace paddle_ops

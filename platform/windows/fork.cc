#include "paddle_ops/platform/fork.h"

namespace paddle_ops {

// Windows has no fork(), so a barrier has nothing to hold back.
uint32_t ForkGeneration() { return 1; }
ForkBarrier::ForkBarrier() = default;
ForkBarrier::~ForkBarrier() = default;
AllowFork::AllowFork() : lifted_(0) {}
AllowFork::~AllowFork() = default;

void ForkSafeMutex::lock() { mutex_.lock(); }
void ForkSafeMutex::unlock() { mutex_.unlock(); }

}  // namespace paddle_ops

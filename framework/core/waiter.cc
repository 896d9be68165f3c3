#include "paddle_ops/framework/core/waiter.h"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "paddle_ops/platform/futex.h"
#include "paddle_ops/platform/spin.h"
#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops {

void Waiter::Wake() {
  uint32_t expected = kSpinning;
  if (phase_.compare_exchange_strong(expected, kDone)) return;
  // The waker does the counting, so that a woken task that has not been
  // scheduled yet is never taken for a blocked one.
  if (parked_ != nullptr) parked_->fetch_sub(1);
  void* address = &phase_;
  phase_.store(kDone);
  // The waiter may be gone by now, which a futex, unlike a condition variable,
  // tolerates.
  FutexWake(address);
}

bool Waiter::Spin() const {
  static const bool has_other_cpu = AvailableCpus() > 1;
  const auto done = [this] {
    return phase_.load(std::memory_order_acquire) == kDone;
  };
  // Longer than a sleeping peer takes to wake, or a pair that once slept would
  // go on sleeping in turn.
  return has_other_cpu && SpinUntil(std::chrono::microseconds(50), done);
}

bool Waiter::Park(std::atomic<int64_t>* parked) {
  parked_ = parked;
  if (parked != nullptr) parked->fetch_add(1);
  uint32_t expected = kSpinning;
  if (phase_.compare_exchange_strong(expected, kParked)) return true;
  if (parked != nullptr) parked->fetch_sub(1);
  return false;
}

bool Waiter::Sleep(std::optional<std::chrono::nanoseconds> limit) {
  FutexWait(phase_, kParked, limit);
  return phase_.load() == kDone;
}

}  // namespace paddle_ops

// How a thread sleeps on channels, in a way that its run can observe and end.

#ifndef PADDLE_OPS_FRAMEWORK_CORE_WAITER_H_
#define PADDLE_OPS_FRAMEWORK_CORE_WAITER_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include "paddle_ops/platform/function_ref.h"

namespace paddle_ops {

class ChannelState;

// One blocked call. It lives on the stack of the thread that waits; whoever
// wins Claim() must call Wake() and then never touch it again.
class Waiter {
 public:
  static constexpr int kUnclaimed = -1;
  static constexpr int kInterrupted = -2;

  bool Claim(int outcome) {
    int expected = kUnclaimed;
    return outcome_.compare_exchange_strong(expected, outcome);
  }
  void Wake();
  int outcome() const { return outcome_.load(); }

  // Returns whether Wake() came within a few microseconds.
  bool Spin() const;
  // Prepares to sleep and counts itself in `parked`, if that is not null, until
  // it is woken. Returns false if it already has been.
  bool Park(std::atomic<int64_t>* parked);
  // After Park(). Returns false if it may not have been woken yet.
  bool Sleep(std::optional<std::chrono::nanoseconds> limit = std::nullopt);

 private:
  enum Phase : uint32_t { kSpinning, kParked, kDone };

  std::atomic<int> outcome_{kUnclaimed};
  std::atomic<uint32_t> phase_{kSpinning};
  std::atomic<int64_t>* parked_ = nullptr;
};

// The task on whose behalf a channel call blocks.
class WaitContext {
 public:
  // Returns once `waiter` is woken, with kInterrupted if the run is stopping.
  virtual void Wait(Waiter& waiter,
                    std::span<ChannelState* const> channels) noexcept = 0;
  // Throws the reason for an interruption.
  [[noreturn]] virtual void ThrowInterrupted() = 0;

 protected:
  ~WaitContext() = default;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_WAITER_H_

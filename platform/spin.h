#ifndef PADDLE_OPS_PLATFORM_SPIN_H_
#define PADDLE_OPS_PLATFORM_SPIN_H_

#include <atomic>
#include <chrono>
#include <thread>

#ifdef _M_X64
#include <emmintrin.h>
#endif

namespace paddle_ops {

// Tells the core that this is a spin-wait.
inline void CpuRelax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(_M_X64)
  _mm_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Spins until ready() holds or about `budget` has passed; returns which.
template <class Predicate>
bool SpinUntil(std::chrono::nanoseconds budget, const Predicate& ready) {
  constexpr int kPollsPerClockRead = 64;
  std::chrono::steady_clock::time_point deadline;
  for (bool first = true;; first = false) {
    for (int i = 0; i < kPollsPerClockRead; ++i) {
      if (ready()) return true;
      CpuRelax();
    }
    const auto now = std::chrono::steady_clock::now();
    if (first) deadline = now + budget;
    if (now >= deadline) return false;
  }
}

// A lock for sections of a few dozen instructions. Its long back-off lets the
// holder take it again while the data is still in its cache.
class SpinLock {
 public:
  void lock() {
    for (int round = 0; locked_.exchange(true, std::memory_order_acquire);) {
      do {
        if (++round > kRoundsBeforeYield) {
          std::this_thread::yield();
        } else {
          for (int i = 0; i < (kFirstPauses << round); ++i) CpuRelax();
        }
      } while (locked_.load(std::memory_order_relaxed));
    }
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  static constexpr int kFirstPauses = 16;
  static constexpr int kRoundsBeforeYield = 4;

  std::atomic<bool> locked_{false};
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_SPIN_H_

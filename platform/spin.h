#ifndef PADDLE_OPS_PLATFORM_SPIN_H_
#define PADDLE_OPS_PLATFORM_SPIN_H_

#include <chrono>

namespace paddle_ops {

// Tells the core that this is a spin-wait.
inline void CpuRelax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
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

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_SPIN_H_

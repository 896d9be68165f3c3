#include "paddle_ops/platform/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace paddle_ops {

void FutexWait(std::atomic<uint32_t>& word, uint32_t value,
               std::optional<std::chrono::nanoseconds> limit) {
  constexpr int64_t kSecond = 1'000'000'000;
  timespec timeout{};
  if (limit) timeout = {limit->count() / kSecond, limit->count() % kSecond};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value,
          limit ? &timeout : nullptr);
}

void FutexWake(void* word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1); }

}  // namespace paddle_ops

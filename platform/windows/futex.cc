#include "paddle_ops/platform/futex.h"

#include <windows.h>

#include <algorithm>

namespace paddle_ops {

void FutexWait(std::atomic<uint32_t>& word, uint32_t value,
               std::optional<std::chrono::nanoseconds> limit) {
  const int64_t milliseconds =
      limit ? std::clamp<int64_t>(
                  std::chrono::ceil<std::chrono::milliseconds>(*limit).count(),
                  0, INFINITE - 1)
            : INFINITE;
  WaitOnAddress(&word, &value, sizeof(value), static_cast<DWORD>(milliseconds));
}

void FutexWake(void* word) { WakeByAddressSingle(word); }

}  // namespace paddle_ops

#include "paddle_ops/platform/futex.h"

#include <os/os_sync_wait_on_address.h>

namespace paddle_ops {

void FutexWait(std::atomic<uint32_t>& word, uint32_t value,
               std::optional<std::chrono::nanoseconds> limit) {
  if (!limit) {
    os_sync_wait_on_address(&word, value, sizeof(value),
                            OS_SYNC_WAIT_ON_ADDRESS_NONE);
  } else if (limit->count() > 0) {
    os_sync_wait_on_address_with_timeout(
        &word, value, sizeof(value), OS_SYNC_WAIT_ON_ADDRESS_NONE,
        OS_CLOCK_MACH_ABSOLUTE_TIME, limit->count());
  }
}

void FutexWake(void* word) {
  os_sync_wake_by_address_any(word, sizeof(uint32_t),
                              OS_SYNC_WAKE_BY_ADDRESS_NONE);
}

}  // namespace paddle_ops

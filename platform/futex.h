// Sleeping on a word of memory. Both functions are thread-safe.

#ifndef PADDLE_OPS_PLATFORM_FUTEX_H_
#define PADDLE_OPS_PLATFORM_FUTEX_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

namespace paddle_ops {

// Sleeps if `word` is `value`, until a wake or the limit. It may return sooner.
void FutexWait(std::atomic<uint32_t>& word, uint32_t value,
               std::optional<std::chrono::nanoseconds> limit);
// Wakes one thread that sleeps on the word, which need no longer exist.
void FutexWake(void* word);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_FUTEX_H_

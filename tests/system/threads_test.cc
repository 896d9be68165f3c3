#include <atomic>
#include <chrono>
#include <thread>

#include "paddle_ops/platform/futex.h"
#include "paddle_ops/platform/per_thread.h"
#include "tests/support/support.h"

namespace paddle_ops {

namespace {

TEST(Futex, AWaitEndsAtAWakeOrALimitOrAnotherValue) {
  std::atomic<uint32_t> word = 0;
  FutexWait(word, 1, std::nullopt);
  constexpr std::chrono::milliseconds kLimit(40);
  const auto start = std::chrono::steady_clock::now();
  FutexWait(word, 0, kLimit);
  // Windows counts in ticks of 16 ms.
  EXPECT_GE(std::chrono::steady_clock::now() - start, kLimit / 2);
  std::thread waker([&] {
    std::this_thread::sleep_for(kLimit);
    word = 1;
    FutexWake(&word);
  });
  FutexWait(word, 0, std::nullopt);
  EXPECT_EQ(word, 1);
  waker.join();
}

std::atomic<int> sum_at_exits = 0;

struct Tally {
  ~Tally() { sum_at_exits += value; }
  int value = 0;
};

TEST(PerThread, EachThreadDestroysItsOwn) {
  for (const int value : {1, 10, 100})
    std::thread([value] { PerThread<Tally>().value += value; }).join();
  EXPECT_EQ(sum_at_exits, 111);
}

}  // namespace

}  // namespace paddle_ops

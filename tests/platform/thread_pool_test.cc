#include "paddle_ops/platform/thread_pool.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

#include "paddle_ops/platform/error.h"

namespace paddle_ops {
namespace {

using ::testing::Each;

TEST(ThreadPoolTest, RunsEveryTaskOnceAndNoWorkerTwiceAtOnce) {
  for (const int threads : {1, 2, 5}) {
    ThreadPool pool(threads);
    for (int count = 0; count < 70; ++count) {
      std::vector<int> calls(count);
      std::vector<std::atomic<int>> active(threads);
      pool.ParallelFor(count, [&](int64_t task, int worker) {
        EXPECT_EQ(++active.at(worker), 1);
        ++calls[task];
        --active[worker];
      });
      EXPECT_THAT(calls, Each(1));
    }
  }
}

TEST(ThreadPoolTest, UsesItsWorkersAfterTheyHaveSlept) {
  ThreadPool pool(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  std::atomic<int> arrived = 0;
  std::vector<int> workers(2);
  pool.ParallelFor(2, [&](int64_t task, int worker) {
    workers[task] = worker;
    for (++arrived; arrived < 2;) std::this_thread::yield();
  });
  EXPECT_NE(workers[0], workers[1]);
}

TEST(ThreadPoolTest, RangesCoverTheCountAndStartOnGrains) {
  ThreadPool pool(3);
  for (const int count : {0, 1, 16, 17, 1000}) {
    std::vector<int> calls(count);
    pool.ParallelRanges(count, 16, [&](int64_t begin, int64_t end) {
      EXPECT_EQ(begin % 16, 0);
      for (int64_t i = begin; i < end; ++i) ++calls.at(i);
    });
    EXPECT_THAT(calls, Each(1));
  }
}

TEST(ThreadPoolTest, NestedAndConcurrentCallersFinish) {
  ThreadPool pool(2);
  std::atomic<int> calls = 0;
  const auto nest = [&] {
    for (int i = 0; i < 50; ++i) {
      pool.ParallelFor(4, [&](int64_t, int) {
        pool.ParallelFor(3, [&](int64_t, int) { ++calls; });
      });
    }
  };
  std::thread other(nest);
  nest();
  other.join();
  EXPECT_EQ(calls, 2 * 50 * 4 * 3);
}

TEST(ThreadPoolTest, PassesAnErrorOnAndStaysUsable) {
  ThreadPool pool(2);
  EXPECT_THROW(
      pool.ParallelFor(8, [](int64_t task, int) { Require(task != 6, "six"); }),
      Error);
  std::atomic<int> calls = 0;
  pool.ParallelFor(8, [&](int64_t, int) { ++calls; });
  EXPECT_EQ(calls, 8);
}

TEST(ThreadPoolTest, RefusesAbsurdSizes) {
  EXPECT_THROW(ThreadPool(-1), Error);
  EXPECT_THROW(ThreadPool(ThreadPool::kMaxThreads + 1), Error);
}

}  // namespace
}  // namespace paddle_ops

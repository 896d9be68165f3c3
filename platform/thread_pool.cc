#include "paddle_ops/platform/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "paddle_ops/platform/cpus.h"
#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/fork.h"
#include "paddle_ops/platform/memory_budget.h"
#include "paddle_ops/platform/spin.h"
#include "paddle_ops/platform/stop_signal.h"

namespace paddle_ops {
namespace {

// Longer than the serial gaps inside a run, and short enough that an idle
// predictor costs nothing.
constexpr std::chrono::microseconds kSpinTime{500};

}  // namespace

int AvailableCpus() {
  return static_cast<int>(
      std::clamp<int64_t>(AllowedCpus(), 1, ThreadPool::kMaxThreads));
}

// A loop is "open" while workers may join it. The caller closes it when no task
// is left to claim and waits only for those who joined, so a worker that the
// system has not scheduled never holds a loop up.
class ThreadPool::Workers {
 public:
  explicit Workers(int size) : shares_(size) {
    try {
      for (int i = 1; i < size; ++i)
        threads_.emplace_back([this, i] { Serve(i); });
    } catch (const std::system_error& error) {
      Stop();
      Fail(ErrorCode::kResourceExhausted, "cannot start ", size,
           " threads: ", error.what());
    }
  }
  ~Workers() { Stop(); }

  // The threads of a parent process do not exist in its child, so there the
  // object can be neither used nor destroyed.
  bool IsInherited() const { return generation_ != ForkGeneration(); }

  // Returns false, having done nothing, if another loop is in progress.
  bool TryRun(int64_t count, FunctionRef<void(int64_t, int)> body) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    const auto size = static_cast<int64_t>(shares_.size());
    for (int64_t i = 0; i < size; ++i) {
      shares_[i].next.store((count * i + size - 1) / size,
                            std::memory_order_relaxed);
      shares_[i].end = (count * (i + 1) + size - 1) / size;
    }
    body_ = &body;
    budget_ = MemoryBudget::Current();
    stop_flag_ = StopScope::Current();
    state_.fetch_add(kEpoch + kOpen);
    if (sleepers_.load() > 0) WakeAll();

    Work(0);
    state_.fetch_sub(kOpen);
    const auto all_left = [this] { return (state_.load() & kJoinedMask) == 0; };
    while (!SpinUntil(std::chrono::microseconds(50), all_left)) {
      std::this_thread::yield();
    }
    const std::exception_ptr error = std::exchange(error_, nullptr);
    busy_.store(false, std::memory_order_release);
    if (error) std::rethrow_exception(error);
    return true;
  }

 private:
  // state_ holds, from the lowest bit: workers joined, open, loops started.
  static constexpr uint64_t kOpen = uint64_t{1} << 16;
  static constexpr uint64_t kJoinedMask = kOpen - 1;
  static constexpr uint64_t kEpoch = kOpen << 1;

  struct alignas(64) Share {
    std::atomic<int64_t> next{0};
    int64_t end = 0;
  };

  void WakeAll() {
    const std::lock_guard lock(mutex_);
    wake_.notify_all();
  }

  void Stop() {
    stop_.store(true);
    WakeAll();
    for (std::thread& thread : threads_) thread.join();
  }

  void Serve(int worker) {
    uint64_t seen_epoch = 0;
    uint64_t state = 0;
    const auto has_news = [&] {
      state = state_.load();
      return state / kEpoch != seen_epoch || stop_.load();
    };
    while (true) {
      if (!SpinUntil(kSpinTime, has_news)) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, has_news);
        --sleepers_;
      }
      if (stop_.load()) return;
      if ((state & kOpen) != 0) {
        if (!state_.compare_exchange_weak(state, state + 1)) continue;
        Help(worker);
        state_.fetch_sub(1);
      }
      seen_epoch = state / kEpoch;
    }
  }

  void Help(int worker) {
    const MemoryBudget::Use charge(budget_);
    const StopScope stop(stop_flag_);
    Work(worker);
  }

  // Drains the worker's own share, then the others'.
  void Work(int worker) {
    try {
      for (size_t i = 0; i < shares_.size(); ++i) {
        Share& share = shares_[(worker + i) % shares_.size()];
        while (share.next.load(std::memory_order_relaxed) < share.end) {
          const int64_t task =
              share.next.fetch_add(1, std::memory_order_relaxed);
          if (task >= share.end) break;
          ThrowIfStopping();
          (*body_)(task, worker);
        }
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      error_ = std::current_exception();
    }
  }

  alignas(64) std::atomic<uint64_t> state_{0};
  const FunctionRef<void(int64_t, int)>* body_ = nullptr;
  // These two are those of the loop's caller.
  MemoryBudget* budget_ = nullptr;
  const std::atomic<bool>* stop_flag_ = nullptr;
  const uint32_t generation_ = ForkGeneration();
  std::atomic<bool> stop_{false};
  std::vector<Share> shares_;
  alignas(64) std::atomic<bool> busy_{false};
  std::atomic<int> sleepers_{0};
  std::exception_ptr error_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> threads_;
};

ThreadPool::ThreadPool(int threads)
    : size_(threads == 0 ? AvailableCpus() : threads) {
  Require(threads >= 0 && threads <= kMaxThreads,
          "the number of threads must be from 1 to ", kMaxThreads,
          ", or 0 for all CPUs, not ", threads);
  if (size_ > 1) workers_ = new Workers(size_);
}

ThreadPool::~ThreadPool() {
  const Workers* workers = workers_;
  if (workers != nullptr && !workers->IsInherited()) delete workers;
}

ThreadPool::Workers& ThreadPool::LiveWorkers() {
  Workers* workers = workers_;
  if (!workers->IsInherited()) return *workers;
  auto fresh = std::make_unique<Workers>(size_);
  return workers_.compare_exchange_strong(workers, fresh.get())
             ? *fresh.release()
             : *workers;
}

void ThreadPool::ParallelFor(int64_t count,
                             FunctionRef<void(int64_t, int)> body) {
  if (count > 1 && size_ > 1 && LiveWorkers().TryRun(count, body)) return;
  for (int64_t task = 0; task < count; ++task) {
    ThrowIfStopping();
    body(task, 0);
  }
}

void ThreadPool::SplitRanges(int64_t count, int64_t grain,
                             FunctionRef<void(int64_t, int64_t)> body) {
  // Several ranges a thread, so that a late or slow one can be helped.
  constexpr int64_t kRangesPerThread = 4;
  grain = std::max<int64_t>(grain, 1);
  const int64_t grains = (count + grain - 1) / grain;
  // This bound keeps `grains * range` within 64 bits.
  constexpr int64_t kMostRanges = 1 << 14;
  const int64_t ranges =
      std::min({grains, kMostRanges,
                std::max(size_ > 1 ? size_ * kRangesPerThread : 1,
                         grains / kMostGrainsPerRange + 1)});
  ParallelFor(ranges, [&](int64_t range, int /*worker*/) {
    body(grains * range / ranges * grain,
         std::min(count, grains * (range + 1) / ranges * grain));
  });
}

}  // namespace paddle_ops

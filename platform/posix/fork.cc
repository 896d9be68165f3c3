#include "paddle_ops/platform/fork.h"

#include <pthread.h>

#include <memory>
#include <mutex>
#include <utility>

namespace paddle_ops {
namespace {

// Barriers are its readers, and fork() is its writer. The writer comes first,
// or busy threads could put a fork off for ever.
#ifdef __GLIBC__
constexpr pthread_rwlock_t kUnlocked =
    PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
#else
constexpr pthread_rwlock_t kUnlocked = PTHREAD_RWLOCK_INITIALIZER;
#endif
pthread_rwlock_t fork_lock = kUnlocked;
// Only a child's one thread writes it, before it can have started others.
uint32_t generation = 1;
thread_local int barriers = 0;

// Unlike a static initialiser, pthread_once() survives a fork in its middle.
void WatchForks() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    pthread_atfork([] { pthread_rwlock_wrlock(&fork_lock); },
                   [] { pthread_rwlock_unlock(&fork_lock); },
                   [] {
                     fork_lock = kUnlocked;
                     ++generation;
                   });
  });
}

void RaiseBarrier() {
  if (barriers++ > 0) return;
  WatchForks();
  pthread_rwlock_rdlock(&fork_lock);
}

void LowerBarrier() {
  if (--barriers == 0) pthread_rwlock_unlock(&fork_lock);
}

}  // namespace

uint32_t ForkGeneration() {
  WatchForks();
  return generation;
}

ForkBarrier::ForkBarrier() { RaiseBarrier(); }
ForkBarrier::~ForkBarrier() { LowerBarrier(); }

AllowFork::AllowFork() : lifted_(std::exchange(barriers, 0)) {
  if (lifted_ > 0) pthread_rwlock_unlock(&fork_lock);
}

AllowFork::~AllowFork() {
  if (lifted_ > 0) pthread_rwlock_rdlock(&fork_lock);
  barriers = lifted_;
}

void ForkSafeMutex::lock() {
  if (generation_.load(std::memory_order_acquire) != generation) [[unlikely]] {
    static std::mutex renewal;
    const ForkBarrier barrier;
    const std::lock_guard lock(renewal);
    if (generation_ != generation) std::construct_at(&mutex_);
    generation_ = generation;
  }
  // The barrier comes second, so that a fork never waits for a thread that is
  // itself waiting for a long run to end.
  // A second mutex is always free, and trying it shows ThreadSanitizer that no
  // thread waits for one behind a barrier.
  if (!mutex_.try_lock()) mutex_.lock();
  RaiseBarrier();
}

void ForkSafeMutex::unlock() {
  LowerBarrier();
  mutex_.unlock();
}

}  // namespace paddle_ops

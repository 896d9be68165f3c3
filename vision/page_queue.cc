#include "paddle_ops/vision/page_queue.h"

#include <iterator>
#include <utility>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::vision {

PageQueue::PageQueue(std::shared_ptr<ThreadPool> pool)
    : pool_(std::move(pool)) {
  Require(pool_ != nullptr, "a PageQueue needs a pool");
}

PageQueue::~PageQueue() {
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
  }
  changed_.notify_all();
  if (server_.joinable()) server_.join();
}

bool PageQueue::full() const {
  // With some pages in hand, one slow page does not stall the other threads.
  constexpr int kPagesForAThread = 4;
  return std::ssize(results_) >= int64_t{kPagesForAThread} * pool_->size();
}

void PageQueue::Push(std::function<void()> work) {
  std::packaged_task<void()> task(std::move(work));
  results_.push_back(task.get_future());
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(task));
  changed_.notify_one();
}

void PageQueue::Pop() {
  Require(!empty(), "the PageQueue is empty");
  if (!server_.joinable()) {
    if (pool_->size() > 1 && 2 * std::ssize(results_) > pool_->size()) {
      // While this loop holds the pool, each model computes on its caller.
      server_ = std::thread([this] {
        pool_->ParallelFor(pool_->size(), [this](int64_t, int) { Serve(); });
      });
    } else {
      waiting_.front()();
      waiting_.pop_front();
    }
  }
  std::future<void> oldest = std::move(results_.front());
  results_.pop_front();
  oldest.get();
}

void PageQueue::Serve() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return is_closed_ || !waiting_.empty(); });
    if (is_closed_) return;
    std::packaged_task<void()> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace paddle_ops::vision

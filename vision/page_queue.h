#ifndef PADDLE_OPS_VISION_PAGE_QUEUE_H_
#define PADDLE_OPS_VISION_PAGE_QUEUE_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops::vision {

// Runs the work of many pages on the pool of an Ocr or a PictureModel, each
// page on one thread, so that some are decoded while others are in the
// networks. One thread uses it: that pushes until the queue is full or the
// pages end, and only then pops. If there are too few pages for the threads,
// each runs inside its Pop(), where the models spread it over the pool.
class PADDLE_OPS_API PageQueue {
 public:
  explicit PageQueue(std::shared_ptr<ThreadPool> pool);
  // Waits for the work that has started, and drops the rest.
  ~PageQueue();
  PageQueue(const PageQueue&) = delete;
  PageQueue& operator=(const PageQueue&) = delete;

  bool empty() const { return results_.empty(); }
  bool full() const;

  void Push(std::function<void()> work);
  // Waits for the oldest work, and throws what that threw.
  void Pop();

 private:
  void Serve();

  std::shared_ptr<ThreadPool> pool_;
  std::deque<std::future<void>> results_;
  std::thread server_;
  // It guards the members below.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void()>> waiting_;
  bool is_closed_ = false;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_PAGE_QUEUE_H_

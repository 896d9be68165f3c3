#ifndef PADDLE_OPS_PLATFORM_PAGE_RECYCLER_H_
#define PADDLE_OPS_PLATFORM_PAGE_RECYCLER_H_

#include <cstddef>
#include <map>

namespace paddle_ops {

// While one lives, the large blocks that its thread allocates are cut from huge
// pages, and those that its thread frees are used again. Loading a model and
// running it once would otherwise spend most of their time in page faults.
// Blocks may outlive it, and be freed on any thread. Not thread-safe.
class PageRecycler {
 public:
  PageRecycler();
  // Gives back every page that is not in use.
  ~PageRecycler();
  PageRecycler(const PageRecycler&) = delete;
  PageRecycler& operator=(const PageRecycler&) = delete;

  // This thread's newest, or null.
  static PageRecycler* Current();

  // `bytes` is whole pages. Returns null if the system has no more.
  // UnmapPages() can free the result at any time.
  std::byte* Take(size_t bytes);
  // The pages are from any recycler, or from MapPages().
  void Return(std::byte* pages, size_t bytes);

 private:
  bool Reserve(size_t bytes);
  void ReleaseLargeHoles(size_t bytes);

  PageRecycler* outer_;
  // What has been reserved and never handed out.
  std::byte* fresh_ = nullptr;
  size_t fresh_bytes_ = 0;
  // What has been returned: sizes by address. No two holes touch.
  std::map<std::byte*, size_t> holes_;
  size_t hole_bytes_ = 0;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_PAGE_RECYCLER_H_

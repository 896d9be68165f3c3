#ifndef PADDLE_OPS_TOOLS_PICTURES_PROGRESS_H_
#define PADDLE_OPS_TOOLS_PICTURES_PROGRESS_H_

#include <chrono>
#include <cstdint>

namespace paddle_ops::runner {

// A bar on standard error, if that is a terminal. Not thread-safe.
class Progress {
 public:
  Progress();
  ~Progress() { Hide(); }
  Progress(const Progress&) = delete;

  // Counts a page. `share` is how much of the whole job is done with it.
  void Advance(double share, bool was_known);
  // Call it before other text is printed.
  void Hide();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_;
  bool is_shown_ = false;
  int64_t pages_ = 0;
  // The time left is judged by the work since the last page of an earlier run.
  Clock::time_point start_ = Clock::now();
  double share_at_start_ = 0;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_PROGRESS_H_

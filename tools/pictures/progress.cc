#include "tools/pictures/progress.h"

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>

#include "tools/runner/progress_bar.h"

namespace paddle_ops::runner {

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::Advance(double share, bool was_known) {
  constexpr int kWidth = 30;
  ++pages_;
  if (was_known) {
    start_ = Clock::now();
    share_at_start_ = share;
  }
  if (!is_terminal_) return;
  std::fprintf(stderr, "\r%s %3d%%  page %s",
               ProgressBar(share, kWidth).c_str(),
               static_cast<int>(100 * share), std::to_string(pages_).c_str());
  if (share > share_at_start_) {
    const std::chrono::duration<double> spent = Clock::now() - start_;
    const double left =
        std::ceil(spent.count() * (1 - share) / (share - share_at_start_));
    std::fprintf(stderr, "  %.0f:%02.0f left", std::floor(left / 60),
                 std::fmod(left, 60));
  }
  std::fputs("\x1B[K", stderr);
  is_shown_ = true;
}

void Progress::Hide() {
  if (is_shown_) std::fputs("\r\x1B[K", stderr);
  is_shown_ = false;
}

}  // namespace paddle_ops::runner

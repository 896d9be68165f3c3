#ifndef PADDLE_OPS_TOOLS_RUNNER_PROGRESS_BAR_H_
#define PADDLE_OPS_TOOLS_RUNNER_PROGRESS_BAR_H_

#include <iostream>
#include <string>

#include "tools/runner/system.h"

namespace paddle_ops::runner {

// A line on standard error, if that is a terminal, which each text replaces and
// which goes with this object. Not thread-safe.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  ~StatusLine() { Show(""); }

  // A line that wrapped could not be replaced, so a long one is cut.
  void Show(const std::string& text) const {
    if (is_terminal_) std::cerr << "\r\x1b[K" + text.substr(0, 79);
  }

 private:
  bool is_terminal_ = HasTerminal();
};

// `share` is from 0 to 1.
inline std::string ProgressBar(double share, int width) {
  std::string bar(static_cast<size_t>(share * width), '#');
  bar.resize(width, '.');
  return '[' + bar + ']';
}

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_PROGRESS_BAR_H_

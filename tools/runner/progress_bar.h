#ifndef PADDLE_OPS_TOOLS_RUNNER_PROGRESS_BAR_H_
#define PADDLE_OPS_TOOLS_RUNNER_PROGRESS_BAR_H_

#include <string>

namespace paddle_ops::runner {

// `share` is from 0 to 1.
inline std::string ProgressBar(double share, int width) {
  std::string bar(static_cast<size_t>(share * width), '#');
  bar.resize(width, '.');
  return '[' + bar + ']';
}

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_PROGRESS_BAR_H_

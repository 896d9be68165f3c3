#ifndef PADDLE_OPS_PYTHON_SRC_PROFILER_H_
#define PADDLE_OPS_PYTHON_SRC_PROFILER_H_

#include <optional>

#include "paddle_ops/framework/api/options.h"
#include "paddle_ops/platform/profiler.h"

namespace paddle_ops::python {

// A profiler that refuses to be read while a run writes to it. The GIL guards
// the count.
struct GuardedProfiler {
  const Profiler& ForReading() const;

  Profiler profiler;
  int runs = 0;
};

// The options of one run, which counts as writing to the profiler for as long
// as this lives. It is made and destroyed with the GIL.
class ActiveRun {
 public:
  // `profiler` may be null.
  ActiveRun(std::optional<double> timeout, GuardedProfiler* profiler);
  ~ActiveRun();
  ActiveRun(const ActiveRun&) = delete;
  ActiveRun& operator=(const ActiveRun&) = delete;

  const RunOptions& options() const { return options_; }

 private:
  GuardedProfiler* profiler_;
  RunOptions options_;
};

}  // namespace paddle_ops::python

#endif  // PADDLE_OPS_PYTHON_SRC_PROFILER_H_

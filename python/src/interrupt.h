// How Ctrl-C ends a run. Python's own handler only sets a flag, which nothing
// reads until the run has returned.

#ifndef PADDLE_OPS_PYTHON_SRC_INTERRUPT_H_
#define PADDLE_OPS_PYTHON_SRC_INTERRUPT_H_

#include "paddle_ops/framework/api/predictor.h"

namespace paddle_ops::python {

// While one lives, SIGINT cancels the predictor's run, and then reaches Python
// as usual. It does nothing off the main thread, or if the program has its own
// handler, which may want the run to finish. The constructor needs the GIL.
class CancelOnInterrupt {
 public:
  explicit CancelOnInterrupt(Predictor& predictor);
  ~CancelOnInterrupt();
  CancelOnInterrupt(const CancelOnInterrupt&) = delete;
  CancelOnInterrupt& operator=(const CancelOnInterrupt&) = delete;

  // Call it once, with the GIL, before any is made.
  static void SetUp();

 private:
  bool is_active_ = false;
};

}  // namespace paddle_ops::python

#endif  // PADDLE_OPS_PYTHON_SRC_INTERRUPT_H_

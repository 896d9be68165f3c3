#ifndef PADDLE_OPS_FRAMEWORK_API_EXECUTOR_H_
#define PADDLE_OPS_FRAMEWORK_API_EXECUTOR_H_

#include <memory>

#include "paddle_ops/framework/api/options.h"
#include "paddle_ops/framework/core/scope.h"
#include "paddle_ops/framework/ir/program.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Runs a program in a Scope of the host's own. Every variable of the main block
// is read from that scope and left in it, so no weight is folded or packed
// ahead: to serve a model, use Predictor.
//
// Runs from several threads take turns. Cancel() may come from any thread.
class PADDLE_OPS_API Executor {
 public:
  // Throws if the program is not valid.
  explicit Executor(Program program, const Options& options = {});
  Executor(Executor&&) noexcept;
  Executor& operator=(Executor&&) noexcept;
  ~Executor();

  // A variable that `scope` cannot find is created in it, or in its root if it
  // is persistable. Nothing else may use these scopes meanwhile. After an error
  // the executor can run again.
  void Run(Scope& scope, const RunOptions& options = {});
  // Makes the run in progress, if there is one, throw kCancelled.
  void Cancel();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_EXECUTOR_H_

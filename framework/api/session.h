#ifndef PADDLE_OPS_FRAMEWORK_API_SESSION_H_
#define PADDLE_OPS_FRAMEWORK_API_SESSION_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

#include "paddle_ops/framework/api/options.h"
#include "paddle_ops/framework/runtime/task_group.h"
#include "paddle_ops/platform/fork.h"

namespace paddle_ops {

// What a Predictor or an Executor keeps from one run to the next: the tasks and
// their frames, and a root scope. A fork() can catch them in the middle of a
// run. The child then abandons them, since no destructor could be trusted with
// them, and makes new ones.
//
// Callers hold mutex() for every call but Cancel().
class Session {
 public:
  Session(std::shared_ptr<const CompiledBlock> main, Target target,
          const Options& options);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  ForkSafeMutex& mutex() { return mutex_; }
  // Starts afresh if a fork has cut a run short, and returns whether it did.
  bool RecoverFromFork();

  Scope& scope() { return live_->scope; }
  TaskGroup& group() { return live_->group; }

  // Orders the next run after the host's stream, if the options name one.
  // Unless only the main block's device steps read what that stream writes, the
  // calling thread waits for it too.
  void FollowHostStream(const RunOptions& options, bool only_device_reads);
  // As TaskGroup::Run(). Other threads may fork meanwhile.
  void Run(const RunOptions& options, std::span<Variable> inputs = {},
           std::span<const int> staying = {});
  void Cancel();

 private:
  struct Live {
    Scope scope;
    TaskGroup group;
  };

  std::unique_ptr<Live> Start() const;
  bool WasCutShort() const;

  std::shared_ptr<const CompiledBlock> main_;
  Target target_;
  std::shared_ptr<ThreadPool> pool_;
  Logger logger_;
  std::unique_ptr<Live> live_;
  // The ForkGeneration() in which a run is in progress, or 0.
  std::atomic<uint32_t> running_in_{0};
  ForkSafeMutex mutex_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_SESSION_H_

#ifndef PADDLE_OPS_FRAMEWORK_RUNTIME_TASK_GROUP_H_
#define PADDLE_OPS_FRAMEWORK_RUNTIME_TASK_GROUP_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "paddle_ops/framework/op/scope_context.h"
#include "paddle_ops/framework/runtime/executable.h"
#include "paddle_ops/framework/runtime/task.h"
#include "paddle_ops/platform/logger.h"
#include "paddle_ops/platform/memory_budget.h"
#include "paddle_ops/platform/profiler.h"
#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops {

// Guards the variables that tasks share. `version` counts the writes to them.
struct SharedVariables {
  alignas(64) std::atomic<uint64_t> version{1};
  std::mutex mutex;
};

// Runs one compiled program: its main block on the caller's thread, and every
// task that this starts. One run at a time; Cancel() is thread-safe.
class TaskGroup {
 public:
  static constexpr int64_t kMaxTasks = 30'000;

  // Without a `budget` to share, it has its own, of the target's limit.
  TaskGroup(std::shared_ptr<const CompiledBlock> main, const Target& target,
            std::shared_ptr<ThreadPool> pool, Logger logger,
            std::shared_ptr<MemoryBudget> budget = nullptr);

  // The caller enters it before the first run.
  Frame& main_frame() { return main_.frame(); }
  // It is null on the CPU.
  StreamDevice* main_stream() { return main_.stream(); }
  // Returns once the main block has ended and every other task is cancelled and
  // joined. Throws the first error of any task. `inputs` are the caller's
  // copies of what it has fed, through which it cannot use a channel during the
  // run. The results in the slots `staying` may be left on the device.
  void Run(std::optional<std::chrono::duration<double>> timeout,
           Profiler* profiler, std::span<Variable> inputs = {},
           std::span<const int> staying = {});
  // Stops the run in progress, if there is one.
  void Cancel();

  // Between runs: frees all but the main block's lasting variables, and returns
  // how many bytes that was.
  size_t ReleaseMemory();

  // The rest is for the group's own tasks.

  void Spawn(const CompiledBlock& block, Frame& parent, Task& spawner,
             ScopeContext::TaskOptions options);
  // Ends the run with `error`, which may be null, unless it is already ending.
  void Stop(std::exception_ptr error);
  void ThrowIfStopping() const {
    if (stopping_.load(std::memory_order_relaxed)) [[unlikely]]
      ThrowStopped();
  }
  [[noreturn]] static void ThrowStopped();
  // Sleeps until `waiter` is woken, and detects a deadlock.
  void Park(Task& task, Waiter& waiter,
            std::span<ChannelState* const> channels);
  // Whether a task can spin without keeping another from running.
  bool HasIdleCpu() const {
    return live_.load(std::memory_order_relaxed) -
               parked_.load(std::memory_order_relaxed) <=
           cpus_;
  }

  const Logger& logger() const { return logger_; }
  const Target& target() const { return target_; }
  ThreadPool& serial_pool() { return serial_pool_; }
  SharedVariables& shared_variables() { return shared_variables_; }

 private:
  // Makes the channels that the program starts with count as this run's own.
  void AdoptChannels(std::span<Variable> inputs);
  void RunTask(Task& task, const ScopeContext::TaskOptions& options);
  // Joins the tasks that have ended, and keeps them for reuse.
  void Reap();
  // These need mutex_.
  void StopLocked(std::exception_ptr error);
  void CheckForDeadlock();

  std::shared_ptr<const CompiledBlock> block_;
  std::shared_ptr<ThreadPool> pool_;
  ThreadPool serial_pool_{1};
  Logger logger_;
  Target target_;
  std::shared_ptr<MemoryBudget> budget_;
  Profiler* profiler_ = nullptr;
  int cpus_;
  // A program of kernels alone cannot use a channel.
  bool has_only_kernels_;
  uint64_t run_ = 0;  // See ChannelState::NewRun().
  Task main_;
  SharedVariables shared_variables_;

  alignas(64) std::atomic<bool> stopping_{true};
  std::atomic<int64_t> live_{0};
  std::atomic<int64_t> parked_{0};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::exception_ptr error_;
  int64_t started_ = 0;
  std::unordered_map<Task*, std::unique_ptr<Task>> running_;
  std::vector<std::unique_ptr<Task>> ended_;
  std::unordered_map<const CompiledBlock*, std::vector<std::unique_ptr<Task>>>
      idle_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_RUNTIME_TASK_GROUP_H_

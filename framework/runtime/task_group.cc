#include "paddle_ops/framework/runtime/task_group.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "paddle_ops/framework/core/channel_state.h"
#include "paddle_ops/platform/fork.h"
#include "paddle_ops/platform/stop_signal.h"

namespace paddle_ops {
namespace {

// How soon a run notices that the host has dropped the handle that it waits on.
constexpr std::chrono::milliseconds kHostPollInterval{100};
constexpr size_t kMaxIdleTasksPerBlock = 64;

int CachedCpuCount() {
  const ForkBarrier barrier;
  static const int cpus = AvailableCpus();
  return cpus;
}

}  // namespace

TaskGroup::TaskGroup(std::shared_ptr<const CompiledBlock> main,
                     const Target& target, std::shared_ptr<ThreadPool> pool,
                     Logger logger, std::shared_ptr<MemoryBudget> budget)
    : block_(std::move(main)),
      pool_(std::move(pool)),
      logger_(std::move(logger)),
      target_(target),
      budget_(budget ? std::move(budget)
                     : std::make_shared<MemoryBudget>(target.memory_limit)),
      cpus_(CachedCpuCount()),
      has_only_kernels_(std::all_of(block_->steps.begin(), block_->steps.end(),
                                    [](const Step& step) {
                                      return step.bound.has_kernels ||
                                             step.inline_steps > 0;
                                    })),
      main_(*this, *block_, *pool_) {}

void TaskGroup::Run(std::optional<std::chrono::duration<double>> timeout,
                    Profiler* profiler, std::span<Variable> inputs,
                    std::span<const int> staying) {
  Require(!timeout || timeout->count() > 0, "the timeout must be positive");
  const MemoryBudget::Use charge(budget_.get());
  const StopScope stop(&stopping_);
  if (!has_only_kernels_) run_ = ChannelState::NewRun();
  const ChannelState::RunScope run(run_);
  if (!has_only_kernels_) AdoptChannels(inputs);
  profiler_ = profiler;
  main_.resources().track =
      profiler != nullptr ? &profiler->NewTrack("main") : nullptr;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = false;
    live_ = 1;
    started_ = 0;
  }
  std::thread watchdog;
  try {
    if (timeout) {
      watchdog = std::thread([this, limit = *timeout] {
        constexpr std::chrono::duration<double> kLongest =
            std::chrono::years(50);
        std::unique_lock lock(mutex_);
        if (changed_.wait_for(lock, std::min(limit, kLongest),
                              [this] { return stopping_.load(); }))
          return;
        StopLocked(std::make_exception_ptr(
            Error(ErrorCode::kTimeout,
                  StrCat("the run timed out after ", limit.count(), " s"))));
      });
    }
    main_.frame().Run();
    // Work that is still queued counts towards the timeout.
    if (main_.stream() != nullptr) main_.stream()->Synchronize();
    Stop(nullptr);
  } catch (...) {
    Stop(std::current_exception());
  }
  if (watchdog.joinable()) watchdog.join();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return running_.empty(); });
  const std::exception_ptr error = std::exchange(error_, nullptr);
  lock.unlock();
  Reap();
  // The run is over, but what is left to do must not be cut short.
  const StopScope unstoppable(nullptr);
  main_.frame().Leave();
  try {
    if (main_.stream() != nullptr) main_.frame().DownloadResults(staying);
  } catch (const std::exception&) {
    // The first error names the operator.
    if (!error) throw;
  }
  if (error) std::rethrow_exception(error);
}

void TaskGroup::AdoptChannels(std::span<Variable> inputs) {
  for (Variable& input : inputs) ChannelState::Adopt(input);
  for (int i = 0; i < std::ssize(block_->slots); ++i) {
    // Clones share the constants, so no run may change them.
    if (block_->slots[i].source != Slot::Source::kConstant)
      ChannelState::Adopt(main_.frame().variable(i));
  }
}

void TaskGroup::Cancel() {
  // No copy outlives the call: ThreadSanitizer cannot see that copies share
  // their text safely.
  std::exception_ptr error = std::make_exception_ptr(
      Error(ErrorCode::kCancelled, "the run was cancelled"));
  Stop(std::move(error));
}

size_t TaskGroup::ReleaseMemory() {
  const size_t before = budget_->used();
  idle_.clear();
  main_.frame().ReleaseMemory();
  main_.resources().scratch = {};
  if (main_.stream() != nullptr) main_.stream()->Trim();
  return before - budget_->used();
}

void TaskGroup::ThrowStopped() {
  Fail(ErrorCode::kCancelled, "the run is ending");
}

void TaskGroup::Stop(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  StopLocked(std::move(error));
}

void TaskGroup::StopLocked(std::exception_ptr error) {
  if (stopping_.exchange(true)) return;
  error_ = std::move(error);
  const auto interrupt = [](const Task& task) {
    if (task.waiter_ != nullptr && task.waiter_->Claim(Waiter::kInterrupted))
      task.waiter_->Wake();
  };
  interrupt(main_);
  for (const auto& [task, owner] : running_) interrupt(*task);
  changed_.notify_all();
}

void TaskGroup::Spawn(const CompiledBlock& block, Frame& parent, Task& spawner,
                      ScopeContext::TaskOptions options) {
  Reap();

  std::unique_ptr<Task> task;
  std::unique_lock lock(mutex_);
  if (auto& idle = idle_[&block]; !idle.empty()) {
    task = std::move(idle.back());
    idle.pop_back();
  }
  lock.unlock();
  if (!task)
    task = std::make_unique<Task>(
        *this, block,
        options.single_threaded ? serial_pool_ : *spawner.resources_.pool);
  task->pins_ = spawner.pins_;
  parent.PinScopes(task->pins_);
  task->frame_.EnterChild(parent);

  lock.lock();
  if (live_ > kMaxTasks)
    Fail(ErrorCode::kResourceExhausted, "more than ", kMaxTasks,
         " tasks are alive at once");
  task->resources_.seed = spawner.resources_.NextSeed();
  task->resources_.track =
      profiler_ != nullptr
          ? &profiler_->NewTrack(
                StrCat("task ", ++started_, " (block ", block.index, ")"))
          : nullptr;
  Task& started = *task;
  running_.emplace(&started, std::move(task));
  ++live_;
  try {
    started.thread_ =
        std::thread([this, &started, options = std::move(options)] {
          RunTask(started, options);
        });
  } catch (const std::exception& error) {
    --live_;
    running_.erase(&started);
    Fail(ErrorCode::kResourceExhausted, "cannot start a thread for task ",
         live_.load(), ": ", error.what());
  }
}

void TaskGroup::RunTask(Task& task, const ScopeContext::TaskOptions& options) {
  const MemoryBudget::Use charge(budget_.get());
  const StopScope stop(&stopping_);
  const ChannelState::RunScope run(run_);
  Frame& frame = task.frame_;
  try {
    if (options.before) options.before(frame.scope());
    frame.Run();
    if (options.after) {
      // A task that this one started may still be writing.
      const std::lock_guard lock(shared_variables_.mutex);
      options.after(frame.scope(), task);
    }
  } catch (...) {
    Stop(std::current_exception());
  }
  try {
    frame.Leave();
  } catch (...) {
    Stop(std::current_exception());
  }
  task.pins_.clear();
  const std::lock_guard lock(mutex_);
  ended_.push_back(std::move(running_.extract(&task).mapped()));
  --live_;
  CheckForDeadlock();
  if (running_.empty()) changed_.notify_all();
}

void TaskGroup::Reap() {
  std::unique_lock lock(mutex_);
  std::vector<std::unique_ptr<Task>> ended = std::exchange(ended_, {});
  lock.unlock();
  for (const auto& task : ended) task->thread_.join();
  lock.lock();
  for (auto& task : ended) {
    auto& idle = idle_[&task->frame_.block()];
    if (idle.size() < kMaxIdleTasksPerBlock) idle.push_back(std::move(task));
  }
}

void TaskGroup::Park(Task& task, Waiter& waiter,
                     std::span<ChannelState* const> channels) {
  std::unique_lock lock(mutex_);
  if (stopping_ && waiter.Claim(Waiter::kInterrupted)) return;
  if (!waiter.Park(&parked_)) return;
  task.waiter_ = &waiter;
  task.channels_ = channels;
  // Whenever every task sleeps the main one does, so it alone need poll.
  const auto limit =
      &task == &main_
          ? std::optional<std::chrono::nanoseconds>(kHostPollInterval)
          : std::nullopt;
  for (bool woken = false; !woken;) {
    CheckForDeadlock();
    lock.unlock();
    woken = waiter.Sleep(limit);
    lock.lock();
  }
  task.waiter_ = nullptr;
}

void TaskGroup::CheckForDeadlock() {
  if (stopping_ || parked_ < live_) return;
  std::vector<const Task*> tasks = {&main_};
  for (const auto& [task, owner] : running_) tasks.push_back(task);
  for (const Task* task : tasks) {
    for (ChannelState* channel : task->channels_) {
      if (channel->IsReachableFromOutside()) return;
    }
  }
  // The host may have woken a task and dropped its handle during that search.
  if (parked_ < live_) return;
  std::map<std::string, int> counts;
  for (const Task* task : tasks) ++counts[task->DescribeWait()];
  Strings waits;
  for (const auto& [wait, count] : counts)
    waits.push_back(count == 1 ? wait : StrCat(wait, " in ", count, " tasks"));
  StopLocked(std::make_exception_ptr(Error(
      ErrorCode::kDeadlock,
      StrCat("deadlock: every task is blocked: ", StrJoin(waits, "; ")))));
}

}  // namespace paddle_ops

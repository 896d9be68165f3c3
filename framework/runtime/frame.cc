#include "paddle_ops/framework/runtime/frame.h"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/runtime/located_error.h"
#include "paddle_ops/framework/runtime/schedule_context.h"
#include "paddle_ops/framework/runtime/task.h"
#include "paddle_ops/framework/runtime/task_group.h"

namespace paddle_ops {

Frame::Frame(const CompiledBlock& block, Task& task)
    : environment_{block, task,
                   SlotTable(block.slots, task.group().shared_variables()),
                   Arena(block.temporaries)},
      states_(block.steps.size()) {
  if (task.stream() != nullptr)
    environment_.device_arena.emplace(block.temporaries, task.stream());
  for (int i = 0; i < std::ssize(block.slots); ++i) {
    const Slot& slot = block.slots[i];
    if (slot.source == Slot::Source::kParent)
      captures_.emplace_back(i, slot.parent_slot);
    if (slot.source == Slot::Source::kLocal && slot.temporary < 0 &&
        !slot.carried)
      locals_.push_back(i);
  }
  for (size_t i = 0; i < states_.size(); ++i) {
    const Step& step = block.steps[i];
    states_[i].children.resize(step.blocks.size());
    if (step.bound.has_kernels) states_[i].kernel.emplace(step, environment_);
  }
}

Frame::~Frame() = default;

void Frame::EnterRoot(Scope& scope) {
  scope_ = &scope;
  for (size_t i = 0; i < block().slots.size(); ++i) {
    const Slot& slot = block().slots[i];
    if (slot.source == Slot::Source::kConstant) continue;
    Variable* found = scope.FindVar(slot.name);
    if (found == nullptr) {
      const bool persistable = slot.source == Slot::Source::kPersistable;
      found = &(persistable ? scope.root() : scope).Var(slot.name);
      if (persistable) *found = *slot.initial;
    }
    environment_.slots.Bind(i, *found);
  }
}

void Frame::EnterChild(Frame& parent) {
  parent_ = &parent.environment_.task == &environment_.task ? &parent : nullptr;
  is_later_iteration_ = parent_ != nullptr && parent.has_run_block_;
  if (!own_scope_ || own_scope_->parent() != parent.scope_) {
    is_later_iteration_ = false;
    own_scope_ = std::make_shared<Scope>(parent.scope_);
    scope_ = own_scope_.get();
    for (size_t i = 0; i < block().slots.size(); ++i) {
      if (block().slots[i].source == Slot::Source::kLocal)
        environment_.slots.Bind(i, scope_->Var(block().slots[i].name));
    }
  }
  for (const auto& [own, outer] : captures_)
    environment_.slots.Bind(own, parent.variable(outer));
}

void Frame::Leave() {
  environment_.slots.DropMirrors();
  if (pinned_) {
    pinned_ = false;
    own_scope_.reset();
  } else if (own_scope_) {
    for (const int slot : locals_) variable(slot).Clear();
  }
  // After a failure the sizes are incomplete, and the next run plans instead.
  if (step_ != nullptr) return;
  if (environment_.arena.needs_plan()) PlanArena(environment_.arena, "");
  if (environment_.device_arena && environment_.device_arena->needs_plan())
    PlanArena(*environment_.device_arena, " on the device");
}

void Frame::PlanArena(Arena& arena, const char* where) {
  arena.Plan();
  environment_.task.group().logger().Log(2, "block ", block().index,
                                         " has an arena of ", arena.bytes(),
                                         " bytes", where);
}

void Frame::ReleaseMemory() {
  for (size_t i = 0; i < block().slots.size(); ++i) {
    const Slot& slot = block().slots[i];
    if (slot.source == Slot::Source::kLocal && !slot.kept)
      environment_.slots[i] = Variable();
  }
  for (StepState& state : states_) {
    for (std::unique_ptr<Frame>& child : state.children) child.reset();
    if (state.kernel) state.kernel->ReleaseMemory();
    state.schedule.reset();
  }
  downloads_.clear();
  schedule_states_.clear();

  environment_.arena.Release();
  if (environment_.device_arena) environment_.device_arena->Release();
}

void Frame::PinScopes(std::vector<std::shared_ptr<Scope>>& pins) {
  for (Frame* frame = this; frame != nullptr && frame->own_scope_;
       frame = frame->parent_) {
    frame->pinned_ = true;
    pins.push_back(frame->own_scope_);
  }
}

void Frame::DownloadResults(std::span<const int> staying) {
  std::exception_ptr error;
  for (int i = 0; i < std::ssize(block().slots); ++i) {
    const Tensor* tensor = variable(i).GetIf<Tensor>();
    if (!block().slots[i].kept || tensor == nullptr ||
        tensor->place().is_cpu() || std::ranges::count(staying, i) > 0)
      continue;
    try {
      variable(i) = tensor->ToHost();
    } catch (const std::exception&) {
      variable(i) = Variable();
      error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
}

void Frame::RunSteps(size_t first, size_t end) {
  TaskGroup& group = environment_.task.group();
  Profiler::Track* track = environment_.task.resources().track;
  const Step* steps = block().steps.data();
  for (size_t i = first; i < end; ++i) {
    const BoundOp& bound = (step_ = steps + i)->bound;
    group.ThrowIfStopping();
    const int64_t start = track != nullptr ? track->Now() : 0;
    if (bound.has_kernels) {
      states_[i].kernel->Run();
    } else if (bound.info->run_schedule == nullptr) {
      bound.info->has_run.Set();
      has_run_block_ = false;
      bound.info->run_on_variables(bound.op.get(), *this);
    } else {
      // A profile shows the steps of a schedule, and not the schedule itself.
      bound.info->has_run.Set();
      ScheduleContext context(*this, i);
      bound.info->run_schedule(bound.op.get(), context);
      i += steps[i].inline_steps;
      continue;
    }
    if (track != nullptr) Profile(i, start);
  }
}

void Frame::Profile(size_t index, int64_t start) {
  const Step& step = block().steps[index];
  std::optional<KernelStep>& kernel = states_[index].kernel;
  environment_.task.resources().track->Add(
      Profiler::Category::kOperator, step.bound.info->type, start,
      kernel ? kernel->ProfileDetail()
             : StrCat("block ", block().index, ", operator ", step.index),
      kernel ? kernel->choice().flops : 0);
}

void Frame::Run() {
  // An empty loop body must notice too.
  environment_.task.group().ThrowIfStopping();
  try {
    RunSteps(0, states_.size());
    step_ = nullptr;
  } catch (const std::exception&) {
    RethrowLocated();
  }
}

void Frame::RethrowLocated() {
  const auto locate = [this](ErrorCode code, const char* cause) {
    return LocatedError(
        Error(code, cause), block().index, step_->index, step_->bound,
        [this](size_t i) {
          return StrCat(environment_.slots.Read(step_->inputs[i]));
        });
  };
  try {
    throw;
  } catch (const LocatedError&) {
    throw;
  } catch (const Error& error) {
    throw locate(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    throw locate(ErrorCode::kResourceExhausted, "out of memory");
  } catch (const std::length_error&) {
    throw locate(ErrorCode::kResourceExhausted, "out of memory");
  } catch (const std::exception& error) {
    throw locate(ErrorCode::kInternal, error.what());
  }
}

void Frame::RunBlock(SubBlock block) {
  std::unique_ptr<Frame>& child =
      states_[step_ - environment_.block.steps.data()].children[block.index];
  if (!child)
    child =
        std::make_unique<Frame>(step_->blocks[block.index], environment_.task);
  child->EnterChild(*this);
  has_run_block_ = true;
  try {
    child->Run();
  } catch (...) {
    // First the cause is recorded: leaving may close channels, and other tasks
    // would report that instead.
    environment_.task.group().Stop(std::current_exception());
    child->Leave();
    throw;
  }
  child->Leave();
}

void Frame::Spawn(SubBlock block, TaskOptions options) {
  environment_.task.group().Spawn(step_->blocks[block.index], *this,
                                  environment_.task, std::move(options));
}

Device& Frame::device() { return *environment_.task.resources().device; }

Place Frame::place() const { return environment_.task.group().target().place; }

const std::filesystem::path& Frame::file_folder() const {
  return environment_.task.group().target().file_folder;
}

WaitContext& Frame::wait_context() {
  environment_.task.SetBlockingStep(block(), *step_);
  return environment_.task;
}

}  // namespace paddle_ops

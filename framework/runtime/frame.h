#ifndef PADDLE_OPS_FRAMEWORK_RUNTIME_FRAME_H_
#define PADDLE_OPS_FRAMEWORK_RUNTIME_FRAME_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/core/scope.h"
#include "paddle_ops/framework/op/scope_context.h"
#include "paddle_ops/framework/runtime/executable.h"
#include "paddle_ops/framework/runtime/kernel_step.h"

namespace paddle_ops {

class Task;

// The state that one task keeps for one block between runs of it: its child
// scope, its arena, and the state of each step. Not thread-safe.
class Frame final : private ScopeContext {
 public:
  // Both must outlive it.
  Frame(const CompiledBlock& block, Task& task);
  ~Frame();

  // Binds the main block to a scope that the caller owns.
  void EnterRoot(Scope& scope);
  // Binds a sub-block to a child scope of `parent`'s. Entering again after
  // Leave() reuses the scope, unless a task has pinned it.
  void EnterChild(Frame& parent);
  // Throws an Error that says which step failed, with its variables.
  void Run();
  // Drops the values of a sub-block's variables, and plans the arena.
  void Leave();

  // For the main block, between runs.
  void ReleaseMemory();
  // Moves what the host may read to its memory, but for the slots that are
  // `staying`. If that fails, the rest is dropped.
  void DownloadResults(std::span<const int> staying);
  // Adds the scopes of this frame and its ancestors to `pins`.
  void PinScopes(std::vector<std::shared_ptr<Scope>>& pins);

  const CompiledBlock& block() const { return environment_.block; }
  Scope& scope() { return *scope_; }
  Variable& variable(int slot) { return environment_.slots[slot]; }

 private:
  friend class ScheduleContext;

  // A step uses one of these, by its kind.
  struct StepState {
    std::optional<KernelStep> kernel;
    std::vector<std::unique_ptr<Frame>> children;
    std::shared_ptr<void> schedule;
  };

  void PlanArena(Arena& arena, const char* where);
  void RunSteps(size_t first, size_t end);
  void Profile(size_t index, int64_t start);
  [[noreturn]] void RethrowLocated();

  const Variable& Read(Input input) override {
    return environment_.slots.Read(step_->inputs[input.index]);
  }
  void Update(Output output, FunctionRef<void(Variable&)> change) override {
    environment_.slots.Update(step_->outputs[output.index].slot, change);
  }
  const std::string& name(Input input) const override {
    return step_->bound.inputs[input.index].name;
  }
  void RunBlock(SubBlock block) override;
  void Spawn(SubBlock block, TaskOptions options) override;
  Device& device() override;
  Place place() const override;
  const std::filesystem::path& file_folder() const override;
  const Tensor& Download(Input input, const Tensor& tensor) override {
    return downloads_[input.index] = tensor.ToHost();
  }
  WaitContext& wait_context() override;

  StepEnvironment environment_;
  Frame* parent_ = nullptr;  // Null in a task's first frame.
  std::shared_ptr<Scope> own_scope_;
  Scope* scope_ = nullptr;
  bool pinned_ = false;
  // The present step has run a sub-block already.
  bool has_run_block_ = false;
  // This is a later iteration of a loop, and the carried slots are set.
  bool is_later_iteration_ = false;
  std::vector<std::pair<int, int>> captures_;  // Own slot, parent's slot.
  // The local slots that are cleared on leaving: neither temporary nor carried.
  std::vector<int> locals_;

  std::vector<StepState> states_;
  const Step* step_ = nullptr;

  std::map<const OpInfo*, std::shared_ptr<void>> schedule_states_;
  std::map<int, Tensor> downloads_;  // By input.
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_RUNTIME_FRAME_H_

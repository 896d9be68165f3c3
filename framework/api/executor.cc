#include "paddle_ops/framework/api/executor.h"

#include <memory>
#include <mutex>
#include <utility>

#include "paddle_ops/framework/api/compile.h"
#include "paddle_ops/framework/runtime/task_group.h"
#include "paddle_ops/framework/transform/saved_backward.h"

namespace paddle_ops {

struct Executor::State {
  State(std::shared_ptr<const CompiledBlock> main, const Options& options)
      : group(std::move(main), TargetFor(options), PoolFor(options),
              options.logger) {}

  TaskGroup group;
  std::mutex turn;
};

Executor::Executor(Program program, const Options& options) {
  const MemoryBudget::Use charge(
      std::make_shared<MemoryBudget>(options.memory_limit));
  RebuildSavedBackward(program);
  Graph graph(std::move(program));
  for (Value& value : graph.values()) {
    if (value.owner == &graph.root()) value.fed = value.kept = true;
  }
  RunPasses(graph, options);
  state_ = std::make_unique<State>(Compile(graph, TargetFor(options)), options);
}

Executor::Executor(Executor&&) noexcept = default;
Executor& Executor::operator=(Executor&&) noexcept = default;
Executor::~Executor() = default;

void Executor::Run(Scope& scope, const RunOptions& options) {
  const std::lock_guard lock(state_->turn);
  state_->group.main_frame().EnterRoot(scope);
  state_->group.Run(options.timeout, options.profiler);
}

void Executor::Cancel() { state_->group.Cancel(); }

}  // namespace paddle_ops

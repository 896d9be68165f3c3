#include "paddle_ops/framework/api/executor.h"

#include <memory>
#include <mutex>
#include <utility>

#include "paddle_ops/framework/api/compile.h"
#include "paddle_ops/framework/api/session.h"
#include "paddle_ops/framework/training/saved_backward.h"

namespace paddle_ops {

struct Executor::State : Session {
  using Session::Session;
};

Executor::Executor(Program program, const Options& options) {
  const auto budget = std::make_shared<MemoryBudget>(options.memory_limit);
  const MemoryBudget::Use charge(budget.get());
  RebuildSavedBackward(program);
  Graph graph(std::move(program));
  for (Value& value : graph.values()) {
    if (value.owner == &graph.root()) value.fed = value.kept = true;
  }
  RunPasses(graph, options);
  const Target target = TargetFor(options);
  state_ = std::make_unique<State>(Compile(graph, target), target, options);
}

Executor::Executor(Executor&&) noexcept = default;
Executor& Executor::operator=(Executor&&) noexcept = default;
Executor::~Executor() = default;

void Executor::Run(Scope& scope, const RunOptions& options) {
  const std::lock_guard lock(state_->mutex());
  state_->RecoverFromFork();
  state_->group().main_frame().EnterRoot(scope);
  state_->FollowHostStream(options, /*only_device_reads=*/false);
  state_->Run(options);
}

void Executor::Cancel() { state_->Cancel(); }

}  // namespace paddle_ops

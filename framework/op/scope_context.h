#ifndef PADDLE_OPS_FRAMEWORK_OP_SCOPE_CONTEXT_H_
#define PADDLE_OPS_FRAMEWORK_OP_SCOPE_CONTEXT_H_

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "paddle_ops/framework/core/scope.h"
#include "paddle_ops/framework/core/variable.h"
#include "paddle_ops/framework/op/handles.h"
#include "paddle_ops/platform/device.h"
#include "paddle_ops/platform/function_ref.h"

namespace paddle_ops {

class WaitContext;

// What an operator sees that works on variables of any kind, or runs
// sub-blocks. It is valid only during the call that receives it.
class ScopeContext {
 public:
  struct TaskOptions {
    // Called on the task's thread, with its scope, around a successful run.
    // They must not block.
    std::function<void(Scope&)> before;
    std::function<void(Scope&, WaitContext&)> after;

    // Its kernels keep to its own thread.
    bool single_threaded = false;
  };

  // The reference lasts until the variable is next read or written.
  virtual const Variable& Read(Input input) = 0;
  // Calls `change` on the variable, atomically with respect to other tasks.
  // `change` must not block or call this context.
  virtual void Update(Output output, FunctionRef<void(Variable&)> change) = 0;
  virtual const std::string& name(Input input) const = 0;

  // Runs the block to its end in a child scope.
  virtual void RunBlock(SubBlock block) = 0;
  // Starts a Concurrent() block on a thread of its own. The run joins it.
  virtual void Spawn(SubBlock block, TaskOptions options) = 0;

  // The CPU, and the place that the program was compiled for.
  virtual Device& device() = 0;
  virtual Place place() const = 0;
  virtual WaitContext& wait_context() = 0;
  // Where the host lets the program use files; empty if nowhere.
  virtual const std::filesystem::path& file_folder() const = 0;

  // Throws, naming the variable, unless it holds a T. Unlike Read(), it brings
  // a tensor to the host.
  template <class T>
  const T& Get(Input input) {
    const Variable& variable = Read(input);
    const T* value = variable.GetIf<T>();
    if (value == nullptr) {
      Fail(ErrorCode::kInvalidArgument, "'", name(input), "' must be a ",
           kKindOf<T>, ", but holds ", variable);
    }
    if constexpr (std::is_same_v<T, Tensor>) {
      if (!value->place().is_cpu()) return Download(input, *value);
    }
    return *value;
  }
  // Throws if the variable holds another kind.
  void Set(Output output, Variable value) {
    if (!output) return;
    Update(output, [&](Variable& variable) {
      Require(!variable.has_value() || variable.kind() == value.kind(),
              "cannot put a ", value.kind(), " in a variable that holds ",
              variable);
      std::swap(variable, value);
    });
  }

 protected:
  ~ScopeContext() = default;

  virtual const Tensor& Download(Input input, const Tensor& tensor) = 0;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_SCOPE_CONTEXT_H_

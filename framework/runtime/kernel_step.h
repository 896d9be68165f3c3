#ifndef PADDLE_OPS_FRAMEWORK_RUNTIME_KERNEL_STEP_H_
#define PADDLE_OPS_FRAMEWORK_RUNTIME_KERNEL_STEP_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "paddle_ops/framework/runtime/arena.h"
#include "paddle_ops/framework/runtime/executable.h"
#include "paddle_ops/framework/runtime/kernel_choice.h"
#include "paddle_ops/framework/runtime/slot_table.h"

namespace paddle_ops {

class Task;

// What the steps of one frame work with.
struct StepEnvironment {
  const CompiledBlock& block;
  Task& task;
  SlotTable slots;
  Arena arena;
  std::optional<Arena> device_arena;
};

// What one task keeps between runs for a step that has kernels: its shapes, and
// the kernel and plan for them. Not thread-safe.
class KernelStep {
 public:
  // Both must outlive it.
  KernelStep(const Step& step, StepEnvironment& environment);

  void Run();
  // Points it at its inputs, and picks a kernel again if their metadata has
  // changed. Returns whether it did.
  bool Specialize();
  // Frees the temporaries that nothing later reads.
  void DropDying();
  void ReleaseMemory();

  // These are as of the last Specialize() or Run().
  const void* op() const { return op_; }
  const KernelChoice& choice() const { return choice_; }
  const std::vector<const Tensor*>& inputs() const { return inputs_; }
  const std::vector<TensorMeta>& output_metas() const { return output_metas_; }
  const std::string& ProfileDetail();

 private:
  // Returns whether their metadata has changed.
  bool ReadInputs();
  bool TensorAttrsChanged() const;
  void Choose();
  void RunOnDevice();
  void RunThroughHost();
  // Gives `outputs_[index]` uninitialised memory on the device.
  void PlaceOnDevice(size_t index, const TensorMeta& meta);
  void PublishDeviceOutputs();
  Tensor& DetachedOutput(size_t index);
  void PublishDetachedOutputs();

  const Step& step_;
  StepEnvironment& environment_;
  const void* op_;
  KernelChoice choice_;
  std::vector<const Tensor*> inputs_;
  std::vector<Tensor*> outputs_;
  std::vector<TensorMeta> input_metas_;
  std::vector<TensorMeta> output_metas_;
  std::vector<Tensor> detached_outputs_;
  // With tensor-valued attributes: a private copy of the operator, and the
  // elements that it was last given.
  std::shared_ptr<void> own_op_;
  std::vector<Tensor> attr_values_;
  Attribute attr_buffer_;
  std::string profile_detail_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_RUNTIME_KERNEL_STEP_H_

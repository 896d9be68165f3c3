#include "paddle_ops/framework/runtime/kernel_step.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "paddle_ops/framework/runtime/task.h"
#include "paddle_ops/framework/runtime/task_group.h"

namespace paddle_ops {

KernelStep::KernelStep(const Step& step, StepEnvironment& environment)
    : step_(step),
      environment_(environment),
      op_(step.bound.op.get()),
      inputs_(step.inputs.size()),
      outputs_(step.outputs.size()),
      input_metas_(step.inputs.size()),
      output_metas_(step.outputs.size()) {
  if (step.has_detached_output || step.on_device)
    detached_outputs_.resize(step.outputs.size());
  if (!step.bound.tensor_attrs.empty()) {
    own_op_ = step.bound.info->clone(op_);
    op_ = own_op_.get();
    attr_values_.resize(step.inputs.size());
  }
}

inline bool KernelStep::ReadInputs() {
  SlotTable& slots = environment_.slots;
  bool changed = choice_.run == nullptr;
  const size_t input_count = step_.inputs.size();
  for (size_t i = 0; i < input_count; ++i) {
    const int slot = step_.inputs[i];
    // Reading a mirror twice could replace the tensor seen the first time.
    const bool mirrored = step_.has_shared_input && slots.is_shared(slot);
    const size_t first =
        mirrored ? std::ranges::find(step_.inputs, slot) - step_.inputs.begin()
                 : i;
    const Tensor* tensor =
        first < i ? inputs_[first]
                  : (mirrored ? slots.Read(slot) : slots[slot]).GetIf<Tensor>();
    if (tensor == nullptr) [[unlikely]] {
      Fail(ErrorCode::kInvalidArgument, "'",
           environment_.block.slots[slot].name,
           "' must be a tensor, but holds ", slots.Read(slot));
    }
    inputs_[i] = tensor;
    changed |= !tensor->SameMeta(input_metas_[i]);
  }
  return changed || (own_op_ && TensorAttrsChanged());
}

bool KernelStep::TensorAttrsChanged() const {
  for (const BoundOp::TensorAttr& attr : step_.bound.tensor_attrs) {
    for (const int i : attr.inputs) {
      const Tensor& now = *inputs_[i];
      if (now.numel() > 0 &&
          std::memcmp(now.raw_data(), attr_values_[i].raw_data(),
                      now.bytes()) != 0)
        return true;
    }
  }
  return false;
}

void KernelStep::Choose() {
  choice_.run = nullptr;
  profile_detail_.clear();
  for (const BoundOp::TensorAttr& attr : step_.bound.tensor_attrs) {
    attr_buffer_.ints.clear();
    attr_buffer_.reals.clear();
    for (const int i : attr.inputs) {
      AppendElements(*inputs_[i], attr_buffer_);
      attr_values_[i].CopyFrom(*inputs_[i]);
    }
    attr.read(attr_buffer_,
              static_cast<char*>(own_op_.get()) + attr.field_offset);
  }
  for (size_t i = 0; i < inputs_.size(); ++i) input_metas_[i] = *inputs_[i];
  const KernelResources& resources = environment_.task.resources();
  ChooseKernel(step_.bound, op_, step_.kernels, inputs_.data(),
               output_metas_.data(), resources.pool->size(), choice_);
  if (step_.on_device && choice_.entry->is_on_host())
    resources.logger->Log(1, "block ", environment_.block.index, ", operator ",
                          step_.index, " (", step_.bound.info->type,
                          ") runs on the CPU: no device kernel for ",
                          input_metas_);
}

bool KernelStep::Specialize() {
  if (!ReadInputs()) return false;
  Choose();
  return true;
}

Tensor& KernelStep::DetachedOutput(size_t index) {
  const Step::Out& out = step_.outputs[index];
  const TensorMeta& meta = output_metas_[index];
  if (out.in_place) {
    auto& tensor = environment_.slots[out.slot].Mutable<Tensor>();
    if (tensor.IsExclusive() && tensor.SameMeta(meta) && meta.place().is_cpu())
      return tensor;
  }
  if (!out.dynamic) detached_outputs_[index].Allocate(meta);
  return detached_outputs_[index];
}

void KernelStep::PublishDetachedOutputs() {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    Tensor& detached = detached_outputs_[i];
    if (outputs_[i] != &detached) continue;
    environment_.slots.Update(step_.outputs[i].slot, [&](Variable& variable) {
      std::swap(variable.Mutable<Tensor>(), detached);
    });
    detached.Clear();
  }
}

void KernelStep::DropDying() {
  for (const int dead : step_.dying)
    environment_.slots[environment_.block.temporaries[dead].slot] = Variable();
}

void KernelStep::Run() {
  if (ReadInputs()) Choose();
  if (step_.on_device) return RunOnDevice();
  Arena& arena = environment_.arena;
  const size_t output_count = step_.outputs.size();
  for (size_t i = 0; i < output_count; ++i) {
    const Step::Out& out = step_.outputs[i];
    if (out.detached) {
      outputs_[i] = &DetachedOutput(i);
      continue;
    }
    auto& tensor = environment_.slots[out.slot].Mutable<Tensor>();
    if (out.temporary >= 0) {
      arena.Place(out.temporary, output_metas_[i], tensor);
    } else if (!out.dynamic) {
      tensor.Allocate(output_metas_[i]);
    }
    outputs_[i] = &tensor;
  }
  KernelContext context(inputs_.data(), outputs_.data(),
                        environment_.task.resources());
  choice_.Run(op_, context);
  if (step_.has_detached_output) PublishDetachedOutputs();
  if (arena.needs_plan() || step_.frees_device_memory) DropDying();
}

void KernelStep::PlaceOnDevice(size_t index, const TensorMeta& meta) {
  const Step::Out& out = step_.outputs[index];
  if (out.temporary >= 0) {
    outputs_[index] = &environment_.slots[out.slot].Mutable<Tensor>();
    environment_.device_arena->Place(out.temporary, meta, *outputs_[index]);
  } else {
    outputs_[index] = &detached_outputs_[index];
    outputs_[index]->Allocate(meta, *environment_.task.stream());
  }
}

// The step keeps memory for its next run: that of the value which it replaces,
// or else a share of the new one, which is its own again once the variable has
// let go. The stream orders the next write after all readers.
void KernelStep::PublishDeviceOutputs() {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    Tensor& result = detached_outputs_[i];
    if (outputs_[i] != &result) continue;
    environment_.slots.Update(step_.outputs[i].slot, [&](Variable& variable) {
      Tensor old = std::exchange(variable.Mutable<Tensor>(), result);
      if (!old.place().is_cpu() && old.IsExclusive()) result = std::move(old);
    });
  }
}

void KernelStep::RunThroughHost() {
  Task& task = environment_.task;
  std::vector<Tensor> operands(inputs_.size());
  for (size_t i = 0; i < operands.size(); ++i)
    inputs_[i] = &(operands[i] = inputs_[i]->ToHost());
  std::vector<Tensor> results(outputs_.size());
  for (size_t i = 0; i < results.size(); ++i)
    (outputs_[i] = &results[i])->Allocate(output_metas_[i]);
  KernelContext context(inputs_.data(), outputs_.data(), task.resources());
  choice_.Run(op_, context);
  for (size_t i = 0; i < results.size(); ++i) {
    PlaceOnDevice(i, results[i]);
    results[i].TransferTo(context.WriteBytes({static_cast<int>(i)}),
                          task.stream());
  }
}

void KernelStep::RunOnDevice() {
  Task& task = environment_.task;
  if (choice_.entry->is_on_host()) {
    RunThroughHost();
  } else {
    for (size_t i = 0; i < outputs_.size(); ++i)
      PlaceOnDevice(i, output_metas_[i]);
    KernelContext context(inputs_.data(), outputs_.data(),
                          task.device_resources());
    choice_.Run(op_, context);
  }
  PublishDeviceOutputs();
  if (task.resources().track != nullptr) task.stream()->Synchronize();
  DropDying();
}

void KernelStep::ReleaseMemory() {
  for (Tensor& detached : detached_outputs_) detached = Tensor();
}

const std::string& KernelStep::ProfileDetail() {
  if (profile_detail_.empty()) {
    profile_detail_ =
        StrCat("block ", environment_.block.index, ", operator ", step_.index,
               ": ", input_metas_, " -> ", output_metas_);
    if (!choice_.entry->is_on_host())
      profile_detail_ += StrCat(" on ", environment_.task.stream()->place());
  }
  return profile_detail_;
}

}  // namespace paddle_ops

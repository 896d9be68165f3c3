// What an operator on dense tensors sees at run time. A context, and every
// reference and pointer from it, is valid only during the call that receives
// it.

#ifndef PADDLE_OPS_FRAMEWORK_OP_KERNEL_CONTEXT_H_
#define PADDLE_OPS_FRAMEWORK_OP_KERNEL_CONTEXT_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/core/tensor.h"
#include "paddle_ops/framework/op/handles.h"
#include "paddle_ops/platform/allocator.h"
#include "paddle_ops/platform/counted_vector.h"
#include "paddle_ops/platform/device.h"
#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/logger.h"
#include "paddle_ops/platform/profiler.h"
#include "paddle_ops/platform/stop_signal.h"
#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops {

// For Infer(), which runs whenever the inputs' metadata has changed.
class InferContext {
 public:
  InferContext(const Tensor* const* inputs, TensorMeta* outputs, int threads)
      : inputs_(inputs), outputs_(outputs), threads_(threads) {}

  const TensorMeta& operator[](Input input) const {
    return *inputs_[input.index];
  }
  // For a gradient that asks its operator's Infer(): the same inputs, with the
  // caller's array of outputs.
  InferContext WithOutputs(TensorMeta* outputs) const {
    return {inputs_, outputs, threads_};
  }

  // These do nothing for an output that is not connected. They throw for one
  // that could never be allocated, so that tables may be sized by its dims.
  void Set(Output output, const TensorMeta& meta) {
    if (!output) return;
    RequireRoomFor(meta);
    outputs_[output.index] = meta;
  }
  void Set(Output output, DType dtype, const Shape& shape) {
    Set(output, {dtype, shape});
  }
  // Also takes the LoD of `like`, if the number of rows is the same.
  void Set(Output output, DType dtype, const Shape& shape, Input like) {
    TensorMeta meta(dtype, shape);
    meta.ShareLod((*this)[like]);
    Set(output, meta);
  }

  void RequireRank(Input input, int rank, const char* what) const {
    Require((*this)[input].rank() == rank, what, " must have rank ", rank,
            ", not ", (*this)[input].rank());
  }
  void RequireSameDType(Input a, Input b) const {
    Require(!b || (*this)[a].dtype() == (*this)[b].dtype(),
            "the inputs must have the same dtype");
  }

  // By default the first input's dtype picks the kernel; with no input, the
  // first output's; with neither, float32.
  static constexpr DType kDefaultKernel = DType::kFloat32;
  void SelectKernel(DType dtype) { kernel_dtype_ = dtype; }

  // The arithmetic in one run, for the profile.
  void SetFlops(double flops) { flops_ = flops; }

  int threads() const { return threads_; }
  DType kernel_dtype() const { return kernel_dtype_; }
  double flops() const { return flops_; }

 private:
  // Kernels loop over the other dims of an empty tensor, so those count too.
  static void RequireRoomFor(const TensorMeta& meta) {
    int64_t count = 1;
    for (const int64_t dim : meta.shape()) count *= dim > 0 ? dim : 1;
    RequireMemory(count, SizeOf(meta.dtype()));
  }

  const Tensor* const* inputs_;
  TensorMeta* outputs_;
  int threads_;
  DType kernel_dtype_ = DType::kUndefined;
  double flops_ = 0;
};

struct KernelResources;

// For Run(). Outputs are allocated and not initialised.
class PADDLE_OPS_API KernelContext {
 public:
  KernelContext(const Tensor* const* inputs, Tensor* const* outputs,
                KernelResources& resources)
      : inputs_(inputs), outputs_(outputs), resources_(resources) {}

  const TensorMeta& operator[](Input input) const {
    return *inputs_[input.index];
  }
  const TensorMeta& operator[](Output output) const {
    return *outputs_[output.index];
  }

  const Tensor& tensor(Input input) const { return *inputs_[input.index]; }

  // For a kernel that runs other operators: the same resources, with the
  // caller's arrays of tensors.
  KernelContext With(const Tensor* const* inputs,
                     Tensor* const* outputs) const {
    return {inputs, outputs, resources_};
  }

  // Null for a slot that is not connected. These throw unless T is the dtype.
  template <class T>
  const T* Read(Input input) const {
    return input ? inputs_[input.index]->data<T>() : nullptr;
  }
  template <class T>
  T* Write(Output output) const {
    return output ? const_cast<T*>(outputs_[output.index]->data<T>()) : nullptr;
  }
  const std::byte* ReadBytes(Input input) const {
    return static_cast<const std::byte*>(inputs_[input.index]->raw_data());
  }
  std::byte* WriteBytes(Output output) const {
    return static_cast<std::byte*>(
        const_cast<void*>(outputs_[output.index]->raw_data()));
  }
  // A copy of the elements, converted from any dtype: for indices and the like.
  template <class T>
  CountedVector<T> Values(Input input) const {
    return inputs_[input.index]->ToVector<T, CountedVector<T>>();
  }
  // Allocates a Dynamic() output, if it is connected.
  void Resize(Output output, const TensorMeta& meta) const {
    if (output) outputs_[output.index]->Allocate(meta);
  }

  // Uninitialised, aligned memory of the host. A later call takes it back.
  template <class T>
  T* Scratch(int64_t count) const {
    return static_cast<T*>(ScratchBytes(CheckedMul(count, sizeof(T))));
  }

  // The place whose memory holds the elements.
  Device& device() const;
  // It has one thread for a device's kernel.
  ThreadPool& pool() const;
  const Logger& logger() const;
  // The next seed that follows from Options::seed, or else one from entropy.
  uint64_t DrawSeed() const;
  // Null unless the run is being profiled.
  Profiler::Track* track() const;

 private:
  void* ScratchBytes(int64_t bytes) const;

  const Tensor* const* inputs_;
  Tensor* const* outputs_;
  KernelResources& resources_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_KERNEL_CONTEXT_H_

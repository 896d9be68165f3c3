// The memory that a kernel needs on its device, besides its tensors.

#ifndef PADDLE_OPS_OPERATORS_CUDA_MEMORY_H_
#define PADDLE_OPS_OPERATORS_CUDA_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "paddle_ops/framework/op/kernel_context.h"
#include "paddle_ops/operators/cuda/gpu_stream.h"

namespace paddle_ops::cuda {

// Uninitialised memory for the work that is queued while it lives. It is a
// local variable of a kernel's Run().
class Scratch {
 public:
  Scratch(const KernelContext& c, int64_t count, size_t element_size)
      : stream_(GpuStream::Of(c.device())),
        data_(stream_.PushScratch(
            CheckedMul(count, static_cast<int64_t>(element_size)))) {}
  // A copy of values that differ from run to run.
  template <class T>
  Scratch(const KernelContext& c, std::span<const T> values)
      : Scratch(c, std::ssize(values), sizeof(T)) {
    stream_.Upload(data_, values.data(), values.size_bytes());
  }
  ~Scratch() { stream_.PopScratch(); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  template <class T = void>
  T* data() const {
    return static_cast<T*>(data_);
  }

 private:
  GpuStream& stream_;
  void* data_;
};

// A part of a kernel's plan, which is uploaded in the plan's first run. Like
// the plan, it belongs to one task.
template <class T>
class Table {
 public:
  // `values` must be the same in every call.
  const T* OnDevice(const KernelContext& c, std::span<const T> values) const {
    if (!copy_.has_value()) {
      GpuStream& stream = GpuStream::Of(c.device());
      Tensor copy;
      copy.Allocate(
          {DType::kUInt8, {static_cast<int64_t>(values.size_bytes())}}, stream);
      stream.Upload(copy.mutable_raw_data(), values.data(), copy.bytes());
      copy_ = std::move(copy);
    }
    return static_cast<const T*>(copy_.raw_data());
  }

 private:
  mutable Tensor copy_;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_MEMORY_H_

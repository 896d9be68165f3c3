#ifndef PADDLE_OPS_OPERATORS_CUDA_CUDA_DEVICE_H_
#define PADDLE_OPS_OPERATORS_CUDA_CUDA_DEVICE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "paddle_ops/operators/cuda/context.h"
#include "paddle_ops/operators/cuda/gpu_stream.h"
#include "paddle_ops/operators/cuda/staging.h"

namespace paddle_ops::cuda {

// One stream of one GPU. See StreamDevice for its thread safety.
class CudaDevice final : public GpuStream {
 public:
  // The context must be current. `pool` is that GPU's, and must outlive this.
  CudaDevice(const Context& context, cudaMemPool_t pool, bool allow_tf32);
  ~CudaDevice() override;

  Place place() const override {
    return {PlaceKind::kCuda, static_cast<int16_t>(context_.index())};
  }
  void Copy(void* to, const void* from, size_t bytes) override;
  void Copy2D(void* to, size_t to_stride, const void* from, size_t from_stride,
              size_t row_bytes, size_t rows) override;
  void FillBytes(void* to, const void* element, size_t element_size,
                 size_t count) override;

  void* Allocate(size_t bytes) override;
  void Free(void* data) noexcept override;
  void Upload(void* to, const void* from, size_t bytes) override;
  void Download(void* to, const void* from, size_t bytes) override;
  void Synchronize() override;
  void Trim() override;
  void WaitFor(StreamDevice& other) override;
  void WaitForHostStream(void* stream) override;
  void Mark(const std::string& role, const std::string& position) override;

  void WithCudaStream(FunctionRef<void(void*)> launch) override;
  Libraries* libraries() override { return libraries_.get(); }

 private:
  Context context_;
  cudaMemPool_t pool_;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  std::optional<Staging> staging_;
  std::unique_ptr<Libraries> libraries_;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_CUDA_DEVICE_H_

#include "paddle_ops/operators/cuda/cuda_device.h"

#include <nvtx3/nvToolsExt.h>

#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "paddle_ops/operators/cuda/kernels.h"

namespace paddle_ops::cuda {

CudaDevice::CudaDevice(const Context& context, cudaMemPool_t pool,
                       bool allow_tf32)
    : context_(context),
      pool_(pool),
      stream_(Make<decltype(stream_)>(cudaStreamCreateWithFlags,
                                      cudaStreamNonBlocking)),
      staging_(std::in_place, stream_.get()),
      libraries_(OpenLibraries(stream_.get(), allow_tf32)) {}

CudaDevice::~CudaDevice() {
  const Context::Use current(context_);
  FreeScratch();
  cudaStreamSynchronize(stream_.get());
  libraries_.reset();
  cudaMemPoolTrimTo(pool_, 0);
  staging_.reset();
  stream_.reset();
}

void CudaDevice::Copy(void* to, const void* from, size_t bytes) {
  if (to == from || bytes == 0) return;
  const Context::Use current(context_);
  Check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice,
                        stream_.get()));
}

void CudaDevice::Copy2D(void* to, size_t to_stride, const void* from,
                        size_t from_stride, size_t row_bytes, size_t rows) {
  if (rows <= 1 || row_bytes == 0) return Copy(to, from, rows * row_bytes);
  // Past the largest pitch, there is room for only a few rows.
  if (to_stride > std::numeric_limits<int>::max() ||
      from_stride > std::numeric_limits<int>::max()) {
    for (size_t row = 0; row < rows; ++row)
      Copy(static_cast<char*>(to) + row * to_stride,
           static_cast<const char*>(from) + row * from_stride, row_bytes);
    return;
  }
  const Context::Use current(context_);
  Check(cudaMemcpy2DAsync(to, to_stride, from, from_stride, row_bytes, rows,
                          cudaMemcpyDeviceToDevice, stream_.get()));
}

void CudaDevice::FillBytes(void* to, const void* element, size_t element_size,
                           size_t count) {
  LaunchFill(*this, to, element, element_size, count);
}

void* CudaDevice::Allocate(size_t bytes) {
  const Context::Use current(context_);
  void* data = nullptr;
  Check(cudaMallocFromPoolAsync(&data, bytes, pool_, stream_.get()));
  return data;
}

void CudaDevice::Free(void* data) noexcept {
  const Context::Use current(context_);
  // It fails only once the context has, which the next checked call reports.
  cudaFreeAsync(data, stream_.get());
}

void CudaDevice::Upload(void* to, const void* from, size_t bytes) {
  const Context::Use current(context_);
  staging_->Upload(to, from, bytes);
}

void CudaDevice::Download(void* to, const void* from, size_t bytes) {
  const Context::Use current(context_);
  staging_->Download(to, from, bytes);
}

void CudaDevice::Synchronize() {
  const Context::Use current(context_);
  Check(cudaStreamSynchronize(stream_.get()));
}

void CudaDevice::Trim() {
  const Context::Use current(context_);
  FreeScratch();
  Check(cudaStreamSynchronize(stream_.get()));
  Check(cudaMemPoolTrimTo(pool_, 0));
}

void CudaDevice::WaitFor(StreamDevice& other) {
  WaitForHostStream(static_cast<CudaDevice&>(other).stream_.get());
}

void CudaDevice::WaitForHostStream(void* stream) {
  const Context::Use current(context_);
  const Event reached = MakeEvent();
  Check(cudaEventRecord(reached.get(), static_cast<cudaStream_t>(stream)));
  Check(cudaStreamWaitEvent(stream_.get(), reached.get(), 0));
}

void CudaDevice::Mark(const std::string& role, const std::string& position) {
  struct Range {
    explicit Range(const std::string& name) { nvtxRangePushA(name.c_str()); }
    ~Range() { nvtxRangePop(); }
  };
  const Range range(StrCat("marker_", role, "_", position));
  LaunchMarker(*this);
}

void CudaDevice::WithCudaStream(FunctionRef<void(void*)> launch) {
  const Context::Use current(context_);
  launch(stream_.get());
}

}  // namespace paddle_ops::cuda

#include "paddle_ops/operators/cuda/staging.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>

namespace paddle_ops::cuda {
namespace {

// A larger copy goes in pieces, so that the host fills one while another moves.
constexpr size_t kPieceBytes = size_t{4} << 20;
constexpr size_t kSmallestBuffer = size_t{16} << 10;
// Past this, a copy waits for a buffer instead of pinning another.
constexpr size_t kPinnedBudget = size_t{32} << 20;

}  // namespace

Staging::Buffer& Staging::IdleBuffer(size_t bytes) {
  const size_t capacity = std::bit_ceil(std::max(bytes, kSmallestBuffer));
  Buffer* busy = nullptr;
  for (Buffer& buffer : buffers_) {
    if (buffer.capacity != capacity) continue;
    const cudaError_t status = cudaEventQuery(buffer.used.get());
    if (status == cudaSuccess) return buffer;
    if (status != cudaErrorNotReady) Check(status);
    // Otherwise the next launch could report it.
    cudaGetLastError();
    busy = &buffer;
  }
  if (busy != nullptr && pinned_bytes_ + capacity > kPinnedBudget) {
    Check(cudaEventSynchronize(busy->used.get()));
    return *busy;
  }
  buffers_.push_back({Make<decltype(Buffer::data)>(cudaMallocHost, capacity),
                      capacity, MakeEvent()});
  pinned_bytes_ += capacity;
  return buffers_.back();
}

void Staging::Upload(void* to, const void* from, size_t bytes) {
  const std::lock_guard lock(mutex_);
  for (size_t at = 0; at < bytes; at += kPieceBytes) {
    const size_t size = std::min(kPieceBytes, bytes - at);
    const Buffer& buffer = IdleBuffer(size);
    std::memcpy(buffer.data.get(), static_cast<const char*>(from) + at, size);
    Check(cudaMemcpyAsync(static_cast<char*>(to) + at, buffer.data.get(), size,
                          cudaMemcpyHostToDevice, stream_));
    Check(cudaEventRecord(buffer.used.get(), stream_));
  }
}

void Staging::Download(void* to, const void* from, size_t bytes) {
  const std::lock_guard lock(mutex_);
  for (size_t at = 0; at < bytes; at += kPieceBytes) {
    const size_t size = std::min(kPieceBytes, bytes - at);
    const Buffer& buffer = IdleBuffer(size);
    Check(cudaMemcpyAsync(buffer.data.get(),
                          static_cast<const char*>(from) + at, size,
                          cudaMemcpyDeviceToHost, stream_));
    Check(cudaEventRecord(buffer.used.get(), stream_));
    Check(cudaEventSynchronize(buffer.used.get()));
    std::memcpy(static_cast<char*>(to) + at, buffer.data.get(), size);
  }
}

}  // namespace paddle_ops::cuda

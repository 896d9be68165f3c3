#ifndef PADDLE_OPS_OPERATORS_CUDA_STAGING_H_
#define PADDLE_OPS_OPERATORS_CUDA_STAGING_H_

#include <mutex>
#include <vector>

#include "paddle_ops/operators/cuda/status.h"

namespace paddle_ops::cuda {

// Copies between the host and one stream, through pinned buffers. Thread-safe;
// the stream's context must be current.
class Staging {
 public:
  explicit Staging(cudaStream_t stream) : stream_(stream) {}

  void Upload(void* to, const void* from, size_t bytes);
  void Download(void* to, const void* from, size_t bytes);

 private:
  struct Buffer {
    Owned<void*, cudaFreeHost> data;
    size_t capacity = 0;
    Event used;  // After the latest copy from or to it.
  };

  Buffer& IdleBuffer(size_t bytes);

  cudaStream_t stream_;
  std::mutex mutex_;
  std::vector<Buffer> buffers_;
  size_t pinned_bytes_ = 0;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_STAGING_H_

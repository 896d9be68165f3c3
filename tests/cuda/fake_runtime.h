// The CUDA runtime and driver, as far as a CudaDevice uses them, for two GPUs
// whose memory is the host's. As in the real runtime, a call on a thread that
// has no context starts the one of GPU 0. Not thread-safe.

#ifndef PADDLE_OPS_TESTS_CUDA_FAKE_RUNTIME_H_
#define PADDLE_OPS_TESTS_CUDA_FAKE_RUNTIME_H_

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <set>

namespace paddle_ops::cuda {

struct FakeRuntime {
  static FakeRuntime& Get();

  // The GPU whose context is current, or -1.
  int current = -1;
  std::set<int> started;
  // These are the GPUs on which anything was allocated, copied or queued.
  std::set<int> used;
  int live_objects = 0;
  cudaStream_t last_recorded = nullptr;
  bool is_out_of_memory = false;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_TESTS_CUDA_FAKE_RUNTIME_H_

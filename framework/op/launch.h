// Runs a kernel's body on the device of its step; see docs/adding-a-kernel.md.
// Compiled by nvcc, a file that includes this gives CUDA kernels. Compiled as
// C++, the same file gives kernels for a custom place that imitates a GPU,
// which is how they are tested without one.

#ifndef PADDLE_OPS_FRAMEWORK_OP_LAUNCH_H_
#define PADDLE_OPS_FRAMEWORK_OP_LAUNCH_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

#include "paddle_ops/framework/op/kernel_def.h"

namespace paddle_ops {

inline constexpr int kBlockThreads = 256;

}  // namespace paddle_ops

#ifdef __CUDACC__

// It marks a function that a kernel's body calls.
#define PADDLE_OPS_ON_DEVICE __host__ __device__

namespace paddle_ops {
inline namespace with_cuda {

inline constexpr BackEndKind kDeviceBackEnd = BackEndKind::kCuda;

// A kernel's blocks loop over the work that is past this count.
inline unsigned GridSize(int64_t blocks) {
  return static_cast<unsigned>(std::min<int64_t>(blocks, 1 << 20));
}

// Calls launch(cudaStream_t), and throws if what it launched was refused.
template <class Launch>
void LaunchOnStream(Device& device, const Launch& launch) {
  device.WithCudaStream([&](void* stream) {
    launch(static_cast<cudaStream_t>(stream));
    const cudaError_t status = cudaGetLastError();
    if (status == cudaErrorNoKernelImageForDevice)
      Fail(ErrorCode::kUnavailable,
           "the kernel has no code for this GPU; build it for the GPU's "
           "architecture, as with PADDLE_OPS_CUDA_ARCHITECTURES");
    if (status != cudaSuccess)
      Fail(ErrorCode::kUnavailable, "CUDA: ", cudaGetErrorString(status));
  });
}

template <class Body>
__global__ void EachElementKernel(int64_t count,
                                  const __grid_constant__ Body body) {
  for (int64_t i = int64_t{blockIdx.x} * kBlockThreads + threadIdx.x; i < count;
       i += int64_t{gridDim.x} * kBlockThreads)
    body(i);
}

// Queues body(i) for each i below `count`, in any order. The body is copied.
template <class Body>
void LaunchEach(Device& device, int64_t count, const Body& body) {
  if (count == 0) return;
  LaunchOnStream(device, [&](cudaStream_t stream) {
    EachElementKernel<<<GridSize((count + kBlockThreads - 1) / kBlockThreads),
                        kBlockThreads, 0, stream>>>(count, body);
  });
}

// One block of kBlockThreads threads. They all run its body, and so must take
// the same path through it; only inside ForEachThread() do they differ, and
// only there may they write.
template <class Shared>
struct Block {
  // Calls work(thread) on each thread, between two barriers.
  template <class Work>
  __host__ __device__ void ForEachThread(
      [[maybe_unused]] const Work& work) const {
#ifdef __CUDA_ARCH__
    __syncthreads();
    work(static_cast<int>(threadIdx.x));
    __syncthreads();
#endif
  }

  int64_t index;
  // It starts uninitialised.
  Shared& shared;
};

template <class Shared, class Body>
__global__ void EachBlockKernel(int64_t count,
                                const __grid_constant__ Body body) {
  __shared__ Shared shared;
  for (int64_t index = blockIdx.x; index < count; index += gridDim.x)
    body(Block<Shared>{index, shared});
}

// Queues body(Block<Shared>) for `count` blocks, in any order.
template <class Shared, class Body>
void LaunchBlocks(Device& device, int64_t count, const Body& body) {
  if (count == 0) return;
  LaunchOnStream(device, [&](cudaStream_t stream) {
    EachBlockKernel<Shared>
        <<<GridSize(count), kBlockThreads, 0, stream>>>(count, body);
  });
}

}  // namespace with_cuda
}  // namespace paddle_ops

#else

#define PADDLE_OPS_ON_DEVICE

namespace paddle_ops {
inline namespace without_cuda {

inline constexpr BackEndKind kDeviceBackEnd = BackEndKind::kCustom;

// It counts down, so that a body which depends on the order fails its tests.
template <class Body>
void LaunchEach(Device& device, int64_t count, const Body& body) {
  device.Imitate([count, body] {
    for (int64_t i = count; i-- > 0;) body(i);
  });
}

// The threads take their turns up and down in alternation, so that one which
// reads what another writes between the same barriers fails its tests.
template <class Shared>
struct Block {
  template <class Work>
  void ForEachThread(const Work& work) const {
    counts_down = !counts_down;
    for (int turn = 0; turn < kBlockThreads; ++turn)
      work(counts_down ? kBlockThreads - 1 - turn : turn);
  }

  int64_t index;
  Shared& shared;
  mutable bool counts_down = index % 2 == 0;
};

template <class Shared, class Body>
void LaunchBlocks(Device& device, int64_t count, const Body& body) {
  static_assert(std::is_trivial_v<Shared> && sizeof(Shared) <= 48 << 10,
                "CUDA would refuse this as a block's shared memory");
  device.Imitate([count, body] {
    const auto shared = std::make_unique<Shared>();
    for (int64_t index = count; index-- > 0;) {
      // As floats, these bits are NaNs.
      std::memset(shared.get(), 0xFF, sizeof(Shared));
      body(Block<Shared>{index, *shared});
    }
  });
}

}  // namespace without_cuda
}  // namespace paddle_ops

#endif  // __CUDACC__

#endif  // PADDLE_OPS_FRAMEWORK_OP_LAUNCH_H_

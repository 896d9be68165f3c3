// Turns the statuses of CUDA's libraries into Errors that name the cause.

#ifndef PADDLE_OPS_OPERATORS_CUDA_STATUS_H_
#define PADDLE_OPS_OPERATORS_CUDA_STATUS_H_

#include <cublasLt.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>

#include <cstdint>
#include <limits>
#include <memory>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::cuda {

inline void Check(cudaError_t status) {
  if (status == cudaSuccess) return;
  // Otherwise the next launch would report it again.
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation)
    Fail(ErrorCode::kResourceExhausted,
         "out of memory on the GPU, or of pinned memory");
  if (status == cudaErrorNoDevice)
    Fail(ErrorCode::kUnavailable,
         "the NVIDIA driver finds no GPU; see CUDA_VISIBLE_DEVICES");
  if (status == cudaErrorInsufficientDriver) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0) Fail(ErrorCode::kUnavailable, "there is no NVIDIA driver");
    Fail(ErrorCode::kUnavailable, "the NVIDIA driver is for CUDA ",
         driver / 1000, ".", driver % 1000 / 10, ", but the module needs ",
         CUDART_VERSION / 1000);
  }
  if (status == cudaErrorNoKernelImageForDevice)
    Fail(ErrorCode::kUnavailable,
         "the CUDA module has no code for this GPU; build it with "
         "PADDLE_OPS_CUDA_ARCHITECTURES");
  Fail(ErrorCode::kUnavailable, "CUDA: ", cudaGetErrorString(status));
}

inline void Check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  Fail(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::kResourceExhausted
                                            : ErrorCode::kUnavailable,
       "cuBLAS: ", cublasLtGetStatusString(status));
}

inline void Check(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  const bool lacks_memory =
      status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED ||
      status == CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED;
  Fail(lacks_memory ? ErrorCode::kResourceExhausted : ErrorCode::kUnavailable,
       "cuDNN: ", cudnnGetErrorString(status));
}

// These two return false where the library only lacks support for the work, and
// are otherwise like Check().
inline bool IsSupported(cudnnStatus_t status) {
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return false;
  Check(status);
  return true;
}

inline bool IsSupported(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_NOT_SUPPORTED ||
      status == CUBLAS_STATUS_ARCH_MISMATCH)
    return false;
  Check(status);
  return true;
}

// cuDNN and cuBLAS count in int.
inline constexpr int64_t kLargestLibraryCount = std::numeric_limits<int>::max();

// Owns what `Destroy` destroys.
template <auto Destroy>
struct Destroyer {
  template <class T>
  void operator()(T* object) const {
    Destroy(object);
  }
};
template <class Handle, auto Destroy>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

// create(&handle, args...), checked and owned.
template <class Owner, class Create, class... Args>
Owner Make(Create create, Args... args) {
  typename Owner::pointer handle = nullptr;
  Check(create(&handle, args...));
  return Owner(handle);
}

using Event = Owned<cudaEvent_t, cudaEventDestroy>;
inline Event MakeEvent() {
  return Make<Event>(cudaEventCreateWithFlags, cudaEventDisableTiming);
}

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_STATUS_H_

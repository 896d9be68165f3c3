// Our own kernels. Each function returns the status of its launch.

#ifndef PADDLE_OPS_OPERATORS_CUDA_KERNELS_H_
#define PADDLE_OPS_OPERATORS_CUDA_KERNELS_H_

#include <cuda_runtime_api.h>

#include <cstdint>

#include "paddle_ops/operators/device/jobs.h"

namespace paddle_ops::cuda {

cudaError_t Launch(cudaStream_t stream, int64_t count,
                   const device::ElementJob& job);
cudaError_t Launch(cudaStream_t stream, const device::LineJob& job);
// `to` is aligned to `element_size`.
cudaError_t Fill(cudaStream_t stream, void* to, const void* element,
                 size_t element_size, size_t count);
// It does nothing; a timeline shows it by name.
cudaError_t LaunchMarker(cudaStream_t stream);

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_KERNELS_H_

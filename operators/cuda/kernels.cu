#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/fill.h"
#include "paddle_ops/operators/cuda/kernels.h"

namespace paddle_ops::cuda {
namespace {

__global__ void MarkerKernel() {}

}  // namespace

void LaunchFill(Device& device, void* to, const void* element,
                size_t element_size, size_t count) {
  QueueFill(device, to, element, element_size, count);
}

void LaunchMarker(Device& device) {
  LaunchOnStream(
      device, [](cudaStream_t stream) { MarkerKernel<<<1, 1, 0, stream>>>(); });
}

}  // namespace paddle_ops::cuda

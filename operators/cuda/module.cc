#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mutex>

#include "paddle_ops/framework/op/plugin.h"
#include "paddle_ops/operators/cuda/cuda_device.h"
#include "paddle_ops/operators/cuda/cudnn_parts.h"
#include "paddle_ops/operators/cuda/device_kernels.h"
#include "paddle_ops/platform/module_entry.h"

namespace paddle_ops::cuda {
namespace {

class CudaBackEnd final : public BackEnd {
 public:
  int DeviceCount() const override {
    int count = 0;
    Check(cudaGetDeviceCount(&count));
    return count;
  }

  std::shared_ptr<StreamDevice> Open(int index,
                                     bool allow_tf32) const override {
    const Gpu& gpu = Start(index);
    const Context::Use current(gpu.context);
    return std::make_shared<CudaDevice>(gpu.context, gpu.pool, allow_tf32);
  }

  void WaitForAllStreams(int index) const override {
    const Context::Use current(Start(index).context);
    cudaDeviceSynchronize();
  }

 private:
  struct Gpu {
    Context context;
    // It is ours, so that the settings of the default pool stay the host's.
    cudaMemPool_t pool = nullptr;
  };

  const Gpu& Start(int index) const {
    const std::lock_guard lock(mutex_);
    if (const auto found = gpus_.find(index); found != gpus_.end())
      return found->second;
    RequireWholeCudnn();
    Gpu gpu{Context(index)};
    const Context::Use current(gpu.context);
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = index;
    Check(cudaMemPoolCreate(&gpu.pool, &properties));
    // By default every wait for the stream would give the memory back.
    uint64_t kept_bytes = std::numeric_limits<uint64_t>::max();
    Check(cudaMemPoolSetAttribute(gpu.pool, cudaMemPoolAttrReleaseThreshold,
                                  &kept_bytes));
    return gpus_.emplace(index, gpu).first->second;
  }

  mutable std::mutex mutex_;
  mutable std::map<int, Gpu> gpus_;
};

}  // namespace

extern "C" PADDLE_OPS_API ModuleEntry PaddleOpsModule() {
  static const BackEnd* const back_end = new CudaBackEnd();
  return {PADDLE_OPS_VERSION, back_end};
}

PADDLE_OPS_PLUGIN(RegisterDeviceKernels)

}  // namespace paddle_ops::cuda

// The stand-in under the name of the CUDA module. With its folder in
// LD_LIBRARY_PATH, the runner and Python run `cuda:0` on it.

#include "paddle_ops/framework/op/op_info.h"
#include "paddle_ops/framework/op/plugin.h"
#include "paddle_ops/operators/cuda/device_kernels.h"
#include "tests/support/stand_in/device.h"

namespace paddle_ops::stand_in {
namespace {

// Compiled as C++, the kernels are those of the custom back end.
void RegisterAsCuda(OpRegistry& r) {
  cuda::RegisterDeviceKernels(r);
  for (const OpInfo* op : r.List()) {
    for (const Kernel* kernel : r.KernelsOf(*op)) {
      if (kernel->back_end == BackEndKind::kCustom &&
          kernel->hooks.create != nullptr)
        r.Add(KernelSet{op->type,
                        BackEndKind::kCuda,
                        nullptr,
                        op->plan_type,
                        kernel->hooks,
                        {{kernel->dtype, kernel->run}}});
    }
  }
}

}  // namespace

extern "C" PADDLE_OPS_API ModuleEntry PaddleOpsModule() {
  return {kHeaderRelease, &BackEndAs(PlaceKind::kCuda)};
}

PADDLE_OPS_PLUGIN(RegisterAsCuda)

}  // namespace paddle_ops::stand_in

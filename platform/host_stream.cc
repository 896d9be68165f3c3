#include "paddle_ops/platform/host_stream.h"

#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/module.h"

namespace paddle_ops {
namespace {

using Synchronize = int (*)(void* stream);

#ifdef _WIN32
constexpr const char* kDriver = "nvcuda.dll";
#else
constexpr const char* kDriver = "libcuda.so.1";
#endif

// Values of CUresult.
constexpr int kNotInitialized = 3;
constexpr int kInvalidContext = 201;

}  // namespace

void WaitForHostStream(void* stream) {
  const auto synchronize = reinterpret_cast<Synchronize>(
      FindInLoadedLibrary(kDriver, "cuStreamSynchronize"));
  // Without a driver or a context, the host cannot have queued anything.
  if (synchronize == nullptr) return;
  const int status = synchronize(stream);
  if (status == 0 || status == kNotInitialized ||
      (status == kInvalidContext && stream == nullptr))
    return;
  Fail(ErrorCode::kUnavailable, "the host's stream failed with CUDA error ",
       status);
}

}  // namespace paddle_ops

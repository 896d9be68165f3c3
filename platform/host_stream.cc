#include "paddle_ops/platform/host_stream.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "paddle_ops/platform/error.h"

namespace paddle_ops {
namespace {

using Synchronize = int (*)(void* stream);
constexpr const char* kSynchronize = "cuStreamSynchronize";

// Values of CUresult.
constexpr int kNotInitialized = 3;
constexpr int kInvalidContext = 201;

// Null unless the process has already loaded CUDA's driver.
Synchronize FindInLoadedDriver() {
#ifdef _WIN32
  const HMODULE driver = GetModuleHandleA("nvcuda.dll");
  if (driver == nullptr) return nullptr;
  return reinterpret_cast<Synchronize>(
      reinterpret_cast<void*>(GetProcAddress(driver, kSynchronize)));
#else
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return nullptr;
  void* function = dlsym(driver, kSynchronize);
  // The host's own reference keeps the driver loaded.
  dlclose(driver);
  return reinterpret_cast<Synchronize>(function);
#endif
}

}  // namespace

void WaitForHostStream(void* stream) {
  const Synchronize synchronize = FindInLoadedDriver();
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

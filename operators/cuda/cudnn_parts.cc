#include "paddle_ops/operators/cuda/cudnn_parts.h"

#include <dlfcn.h>

#include <string>

#include "paddle_ops/operators/cuda/status.h"
#include "paddle_ops/platform/text.h"

namespace paddle_ops::cuda {

void LoadCudnnParts(const std::filesystem::path& folder, int major_version) {
  for (const char* part : {"graph", "ops", "cnn", "heuristic",
                           "engines_precompiled", "engines_runtime_compiled"}) {
    const std::string name = StrCat("libcudnn_", part, ".so.", major_version);
    if (dlopen((folder / name).c_str(), RTLD_LAZY) == nullptr &&
        dlopen(name.c_str(), RTLD_LAZY) == nullptr)
      Fail(ErrorCode::kUnavailable, "cuDNN in ", folder,
           " is incomplete: ", dlerror());
  }
}

void RequireWholeCudnn() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&cudnnCnnVersionCheck), &library) == 0)
    Fail(ErrorCode::kInternal, "cuDNN's file is unknown");
  LoadCudnnParts(std::filesystem::path(library.dli_fname).parent_path(),
                 CUDNN_MAJOR);
  Check(cudnnCnnVersionCheck());
}

}  // namespace paddle_ops::cuda

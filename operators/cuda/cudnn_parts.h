#ifndef PADDLE_OPS_OPERATORS_CUDA_CUDNN_PARTS_H_
#define PADDLE_OPS_OPERATORS_CUDA_CUDNN_PARTS_H_

#include <filesystem>

namespace paddle_ops::cuda {

// cuDNN 9 is several libraries. It loads each on first use, and aborts the
// process if one is missing. This loads those that convolutions need, from
// `folder` or else from the system's search path, and throws kUnavailable with
// the name of one that fails. They stay loaded. Thread-safe.
void LoadCudnnParts(const std::filesystem::path& folder, int major_version);

// The same for the cuDNN that the module is linked to, whose parts must also be
// of one release.
void RequireWholeCudnn();

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_CUDNN_PARTS_H_

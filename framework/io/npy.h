// NumPy's .npy files. Both functions are thread-safe.

#ifndef PADDLE_OPS_FRAMEWORK_IO_NPY_H_
#define PADDLE_OPS_FRAMEWORK_IO_NPY_H_

#include <filesystem>

#include "paddle_ops/framework/core/tensor.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Reads versions 1 to 3, in either byte order and either element order.
PADDLE_OPS_API Tensor LoadNpy(const std::filesystem::path& path);
// The file appears whole or not at all. LoD is not stored.
PADDLE_OPS_API void SaveNpy(const Tensor& tensor,
                            const std::filesystem::path& path);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_NPY_H_

#ifndef PADDLE_OPS_FRAMEWORK_IO_ARRAY_READER_H_
#define PADDLE_OPS_FRAMEWORK_IO_ARRAY_READER_H_

#include "paddle_ops/framework/core/tensor.h"
#include "paddle_ops/framework/io/file.h"

namespace paddle_ops {

// The whole of an .npy file.
Tensor ReadNpyArray(FileReader& file);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_ARRAY_READER_H_

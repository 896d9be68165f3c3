#ifndef PADDLE_OPS_OPERATORS_CUDA_BLAS_H_
#define PADDLE_OPS_OPERATORS_CUDA_BLAS_H_

#include <memory>

#include "paddle_ops/operators/cuda/libraries.h"
#include "paddle_ops/operators/cuda/status.h"

namespace paddle_ops::cuda {

// Matrix products by cuBLASLt on one stream. See Libraries for its thread
// safety.
class Blas {
 public:
  Blas(cudaStream_t stream, bool allow_tf32);

  std::unique_ptr<LibraryCall> Prepare(const ProductSpec& spec,
                                       LibraryEpilogue epilogue);

 private:
  cudaStream_t stream_;
  bool allow_tf32_;
  Owned<cublasLtHandle_t, cublasLtDestroy> handle_;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_BLAS_H_

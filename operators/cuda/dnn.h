#ifndef PADDLE_OPS_OPERATORS_CUDA_DNN_H_
#define PADDLE_OPS_OPERATORS_CUDA_DNN_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "paddle_ops/operators/cuda/libraries.h"
#include "paddle_ops/operators/cuda/status.h"

namespace paddle_ops::cuda {

// Convolutions by cuDNN on one stream. See Libraries for its thread safety.
class Dnn {
 public:
  Dnn(cudaStream_t stream, bool allow_tf32);

  std::unique_ptr<LibraryCall> Prepare(const ConvSpec& spec,
                                       LibraryEpilogue epilogue);

 private:
  struct Algorithm {
    int number;
    cudnnMathType_t math;
    size_t workspace_bytes;
  };
  class Call;

  bool allow_tf32_;
  Owned<cudnnHandle_t, cudnnDestroy> handle_;
  // A step keeps only its latest plan, and asking cuDNN again is slow.
  std::map<std::vector<int64_t>, std::optional<Algorithm>> algorithms_;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_DNN_H_

#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_EXPERIMENTAL_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_EXPERIMENTAL_H_

// Paddle Inference's calls for hosts that own CUDA streams. It is valid C++11.
//
// No work is queued on such a stream. Each call waits for what the host has
// queued there, and is complete when it returns. The host keeps the streams.
#include <string>
#include <unordered_set>

#include "paddle_predictor.h"

// A cudaStream_t points to one.
struct CUstream_st;

namespace paddle_infer {
namespace experimental {

class PD_INFER_DECL InternalUtils {
 public:
  // The predictor keeps the stream for its later runs.
  static bool RunWithExternalStream(Predictor* predictor, CUstream_st* stream);
  static void SyncStream(Predictor* predictor);
  static void SyncStream(CUstream_st* stream);
  template <class T>
  static void CopyFromCpuWithIoStream(Tensor* tensor, const T* data,
                                      CUstream_st* stream) {
    SyncStream(stream);
    tensor->CopyFromCpu(data);
  }
  template <class T>
  static void CopyToCpuWithIoStream(Tensor* tensor, T* data,
                                    CUstream_st* stream) {
    SyncStream(stream);
    tensor->CopyToCpu(data);
  }

  // These only tune TensorRT, and change nothing.
  static void UpdateConfigInterleaved(Config* /*config*/, bool /*on*/) {}
  static void SetTransformerPosid(Config* /*config*/,
                                  const std::string& /*input*/) {}
  static void SetTransformerMaskid(Config* /*config*/,
                                   const std::string& /*input*/) {}
  static void DisableTensorRtHalfOps(
      Config* /*config*/, const std::unordered_set<std::string>& /*types*/) {}
};

}  // namespace experimental
}  // namespace paddle_infer

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_EXPERIMENTAL_H_

#include "paddle_experimental.h"
#include "paddle_ops/framework/api/paddle_infer/workspace.h"
#include "paddle_ops/platform/host_stream.h"

namespace paddle_infer::experimental {

bool InternalUtils::RunWithExternalStream(Predictor* predictor,
                                          CUstream_st* stream) {
  // A predictor takes null for no stream, but here it is the default one.
  if (stream == nullptr) SyncStream(stream);
  predictor->workspace_->set_stream(stream);
  return predictor->Run();
}

void InternalUtils::SyncStream(Predictor* predictor) {
  predictor->workspace_->WaitForStream();
}

void InternalUtils::SyncStream(CUstream_st* stream) {
  paddle_ops::WaitForHostStream(stream);
}

}  // namespace paddle_infer::experimental

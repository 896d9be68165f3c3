#ifndef PADDLE_OPS_PLATFORM_HOST_STREAM_H_
#define PADDLE_OPS_PLATFORM_HOST_STREAM_H_

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Waits for the work that the host has queued on a cudaStream_t of its own, and
// throws kUnavailable if that work failed. It needs no module. Thread-safe.
PADDLE_OPS_API void WaitForHostStream(void* stream);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_HOST_STREAM_H_

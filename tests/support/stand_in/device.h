// A stand-in for a GPU, which runs the source of the CUDA kernels on the CPU.
// Touching its memory from the host faults, and its work is put off until
// something waits for it, so that a missing copy or wait fails a test.
// AddressSanitizer sees the ends of its allocations. All of it is thread-safe.

#ifndef PADDLE_OPS_TESTS_SUPPORT_STAND_IN_DEVICE_H_
#define PADDLE_OPS_TESTS_SUPPORT_STAND_IN_DEVICE_H_

#include <cstddef>
#include <cstdint>

#include "paddle_ops/platform/back_end.h"

namespace paddle_ops::stand_in {

// Device 0 goes through the module's calls to cuDNN and cuBLAS, if the build
// has found them; see cudnn.cc. Device 1 has no libraries. The handle of a
// host's stream is a StreamDevice of this back end, or one of CUDA's default
// streams.
const BackEnd& BackEndAs(PlaceKind kind);
bool HasLibraries();

// These are totals since the process began.
struct Counts {
  int64_t allocations = 0;
  int64_t live_allocations = 0;
  int64_t uploaded_bytes = 0;
  int64_t downloads = 0;
  int64_t downloaded_bytes = 0;
  // The libraries' calls are among the launches.
  int64_t launches = 0;
  int64_t library_calls = 0;
  int64_t library_queries = 0;
  int64_t markers = 0;
};
Counts Count();
void Increment(int64_t Counts::*count, int64_t amount = 1);

// Whether one allocation holds all these bytes.
bool IsAllocated(const void* data, size_t bytes);

}  // namespace paddle_ops::stand_in

#endif  // PADDLE_OPS_TESTS_SUPPORT_STAND_IN_DEVICE_H_

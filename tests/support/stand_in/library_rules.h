// What the stand-ins for cuDNN and cuBLAS share.

#ifndef PADDLE_OPS_TESTS_SUPPORT_STAND_IN_LIBRARY_RULES_H_
#define PADDLE_OPS_TESTS_SUPPORT_STAND_IN_LIBRARY_RULES_H_

#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <utility>

#include "paddle_ops/platform/device.h"
#include "tests/support/stand_in/device.h"

// Returns `status` from a library's function, and names the rule that the call
// has broken.
#define PADDLE_OPS_RULE(holds, status)                        \
  if (!(holds)) {                                             \
    std::fprintf(stderr, "%s needs: %s\n", __func__, #holds); \
    return status;                                            \
  }

namespace paddle_ops::stand_in {

// Every algorithm asks for this much, and overwrites it.
inline constexpr size_t kWorkspaceBytes = 1024;

inline bool IsAligned(const void* data, uintptr_t alignment) {
  return reinterpret_cast<uintptr_t>(data) % alignment == 0;
}

inline bool IsWorkspace(const void* data, size_t bytes) {
  return bytes >= kWorkspaceBytes && IsAllocated(data, bytes) &&
         IsAligned(data, 256);
}

// Tensor cores keep 10 bits of a float32's mantissa.
inline float AsTensorCoresRead(float value) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & ~0x1FFFU);
}

// `stream` is the stand-in's cudaStream_t.
inline void QueueLibraryCall(void* stream, void* workspace,
                             std::function<void()> work) {
  Increment(&Counts::library_calls);
  static_cast<Device*>(stream)->Imitate([workspace, work = std::move(work)] {
    std::memset(workspace, 0xFF, kWorkspaceBytes);
    work();
  });
}

}  // namespace paddle_ops::stand_in

#endif  // PADDLE_OPS_TESTS_SUPPORT_STAND_IN_LIBRARY_RULES_H_

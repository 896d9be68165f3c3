#include "paddle_ops/platform/allocator.h"

#include <sys/mman.h>

#include <cstdint>
#include <new>

#include "paddle_ops/platform/error.h"

namespace paddle_ops {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kMaxBytes = size_t{1} << 39;

// Large blocks bypass malloc, so that freeing one always lowers the process's
// resident size, and get huge pages, which fault several times faster.
constexpr bool IsMapped([[maybe_unused]] size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  return false;  // Mappings have no red zones.
#else
  return bytes >= kHugePage;
#endif
}

void* Map(size_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return nullptr;  // NOLINT(performance-no-int-to-ptr)
  madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

}  // namespace

void* AllocateHost(size_t bytes) {
  void* data = nullptr;
  if (bytes <= kMaxBytes) {
    data = IsMapped(bytes)
               ? Map(bytes)
               :
               operator new (bytes, std::align_val_t{kAlignment}, std::nothrow);
  }
  if (data == nullptr) {
    Fail(ErrorCode::kResourceExhausted, "out of memory: cannot allocate ",
         bytes, " bytes");
  }
  return data;
}

void FreeHost(void* data, size_t bytes) {
  if (IsMapped(bytes)) {
    munmap(data, bytes);
  } else {
    operator delete (data, std::align_val_t{kAlignment});
  }
}

}  // namespace paddle_ops

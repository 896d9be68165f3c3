#include "paddle_ops/platform/allocator.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/page_recycler.h"

namespace paddle_ops {

namespace {

constexpr size_t kMaxBytes = size_t{1} << 39;
#ifdef __SANITIZE_ADDRESS__
// Mappings have no red zones.
constexpr size_t kLargeBytes = SIZE_MAX;
#else
constexpr size_t kLargeBytes = size_t{32} << 10;
#endif
// From here on, blocks always bypass malloc, so that freeing one lowers the
// process's resident size, and get huge pages, which fault several times
// faster.
constexpr size_t kAlwaysMappedBytes = size_t{2} << 20;

// Precedes each large block.
struct alignas(kAlignment) Origin {
  size_t mapped_bytes = 0;  // 0 if the block is from malloc.
};

void* New(size_t bytes) {
  return operator new (bytes, std::align_val_t{kAlignment}, std::nothrow);
}
void Delete(void* data) {
  operator delete (data, std::align_val_t{kAlignment});
}

void* NewLarge(size_t bytes) {
  bytes += sizeof(Origin);
  PageRecycler* recycler = PageRecycler::Current();
  Origin origin;
  void* block = nullptr;
  if (recycler == nullptr && bytes < kAlwaysMappedBytes) {
    block = New(bytes);
  } else {
    origin.mapped_bytes = AlignUp(bytes, getpagesize());
    block = recycler != nullptr ? recycler->Take(origin.mapped_bytes)
                                : MapPages(origin.mapped_bytes);
  }
  return block != nullptr ? new (block) Origin(origin) + 1 : nullptr;
}

void DeleteLarge(void* data) {
  Origin* origin = static_cast<Origin*>(data) - 1;
  PageRecycler* recycler = PageRecycler::Current();
  if (origin->mapped_bytes == 0) {
    Delete(origin);
  } else if (recycler != nullptr) {
    recycler->Return(reinterpret_cast<std::byte*>(origin),
                     origin->mapped_bytes);
  } else {
    munmap(origin, origin->mapped_bytes);
  }
}

}  // namespace

void* AllocateHost(size_t bytes) {
  void* data = nullptr;
  if (bytes <= kMaxBytes)
    data = bytes < kLargeBytes ? New(bytes) : NewLarge(bytes);
  if (data == nullptr) {
    Fail(ErrorCode::kResourceExhausted, "out of memory: cannot allocate ",
         bytes, " bytes");
  }
  return data;
}

void FreeHost(void* data, size_t bytes) {
  if (bytes < kLargeBytes) {
    Delete(data);
  } else {
    DeleteLarge(data);
  }
}

}  // namespace paddle_ops

#include "paddle_ops/platform/allocator.h"

#ifdef PADDLE_OPS_SANITIZED
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes)
#endif

#include <cstdint>
#include <memory>
#include <new>
#include <utility>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/memory_budget.h"
#include "paddle_ops/platform/page_recycler.h"
#include "paddle_ops/platform/pages.h"

namespace paddle_ops {

namespace {

constexpr size_t kMaxBytes = size_t{1} << 39;
// Smaller blocks would waste much of a page.
constexpr size_t kLeastRecycledBytes = size_t{32} << 10;
// From here on, blocks always bypass malloc, so that freeing one lowers the
// process's resident size, and get huge pages, which fault several times
// faster.
constexpr size_t kAlwaysMappedBytes = size_t{2} << 20;

// Precedes each block.
struct alignas(kAlignment) Header {
  size_t mapped_bytes = 0;  // 0 if the block is from malloc.
  std::shared_ptr<MemoryBudget> budget;
  std::byte* from_malloc = nullptr;
};

bool ShouldMap([[maybe_unused]] size_t bytes) {
#ifdef PADDLE_OPS_SANITIZED
  // The sanitizers follow malloc's blocks, but abort on very large ones.
  if (bytes <= size_t{1} << 30) return false;
#endif
  return bytes >= (PageRecycler::Current() != nullptr ? kLeastRecycledBytes
                                                      : kAlwaysMappedBytes);
}

[[noreturn]] void FailOutOfMemory(size_t bytes) {
  Fail(ErrorCode::kResourceExhausted, "out of memory: cannot allocate ", bytes,
       " bytes");
}

}  // namespace

void* AllocateHost(size_t bytes) {
  if (bytes > kMaxBytes) FailOutOfMemory(bytes);
  const size_t total = sizeof(Header) + bytes;
  Header header{ShouldMap(total) ? AlignUp(total, PageSize()) : 0};
  if (MemoryBudget* budget = MemoryBudget::Current()) {
    budget->Charge(total);
    header.budget = budget->shared_from_this();
  }
  void* block = nullptr;
  if (header.mapped_bytes == 0) {
    // glibc's aligned allocation cannot reuse a freed block of its own size, so
    // the heap would grow with each run once the host's blocks lie between
    // them.
    size_t room = total + kAlignment;
    block = operator new(room, std::nothrow);
    header.from_malloc = static_cast<std::byte*>(block);
    if (block != nullptr) {
      std::align(kAlignment, total, block, room);
      ASAN_POISON_MEMORY_REGION(static_cast<std::byte*>(block) + total,
                                room - total);
    }
  } else if (PageRecycler* recycler = PageRecycler::Current()) {
    block = recycler->Take(header.mapped_bytes);
  } else {
    block = MapPages(header.mapped_bytes);
  }
  if (block == nullptr) {
    if (header.budget) header.budget->Refund(total);
    FailOutOfMemory(bytes);
  }
  void* data = new (block) Header(std::move(header)) + 1;
  ASAN_POISON_MEMORY_REGION(block, sizeof(Header));
  return data;
}

void FreeHost(void* data, size_t bytes) {
  Header* block = static_cast<Header*>(data) - 1;
  ASAN_UNPOISON_MEMORY_REGION(block, sizeof(Header));
  const Header header = std::move(*block);
  std::destroy_at(block);
  if (header.budget) header.budget->Refund(sizeof(Header) + bytes);
  if (header.mapped_bytes == 0) {
    operator delete(header.from_malloc);
  } else if (PageRecycler* recycler = PageRecycler::Current()) {
    recycler->Return(reinterpret_cast<std::byte*>(block), header.mapped_bytes);
  } else {
    UnmapPages(block, header.mapped_bytes);
  }
}

void RequireMemory(int64_t count, size_t size) {
  const auto bytes =
      static_cast<size_t>(CheckedMul(count, static_cast<int64_t>(size)));
  if (bytes > kMaxBytes) FailOutOfMemory(bytes);
  if (const MemoryBudget* budget = MemoryBudget::Current())
    budget->RequireWithinLimit(bytes);
}

}  // namespace paddle_ops

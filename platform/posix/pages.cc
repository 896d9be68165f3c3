#include "paddle_ops/platform/pages.h"

#include <sys/mman.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "paddle_ops/platform/allocator.h"

namespace paddle_ops {

size_t PageSize() { return getpagesize(); }

std::byte* MapPages(size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(pages, bytes, MADV_HUGEPAGE);
#endif
  return static_cast<std::byte*>(pages);
}

void UnmapPages(void* pages, size_t bytes) { munmap(pages, bytes); }

void TrimHostMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace paddle_ops

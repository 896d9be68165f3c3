#include "paddle_ops/platform/pages.h"

#include <malloc.h>
#include <windows.h>

#include <algorithm>

#include "paddle_ops/platform/allocator.h"

namespace paddle_ops {

namespace {

// Without it, two threads could each find a mapping empty, and the second would
// release whatever had been mapped there meanwhile.
SRWLOCK unmapping = SRWLOCK_INIT;

MEMORY_BASIC_INFORMATION RegionAt(const void* address) {
  MEMORY_BASIC_INFORMATION region{};
  VirtualQuery(address, &region, sizeof(region));
  return region;
}

bool IsEmpty(void* mapping) {
  const MEMORY_BASIC_INFORMATION first = RegionAt(mapping);
  return first.State == MEM_RESERVE &&
         RegionAt(static_cast<std::byte*>(mapping) + first.RegionSize)
                 .AllocationBase != mapping;
}

}  // namespace

size_t PageSize() {
  static const size_t size = [] {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
  }();
  return size;
}

// Large pages need a privilege that processes do not normally have.
std::byte* MapPages(size_t bytes) {
  return static_cast<std::byte*>(
      VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

// Windows releases only whole mappings. So the parts give up their memory at
// once, and the addresses go with the last of them.
void UnmapPages(void* pages, size_t bytes) {
  AcquireSRWLockExclusive(&unmapping);
  for (auto* at = static_cast<std::byte*>(pages); bytes > 0;) {
    const MEMORY_BASIC_INFORMATION region = RegionAt(at);
    if (region.State != MEM_COMMIT) break;
    const size_t part = std::min<size_t>(bytes, region.RegionSize);
    VirtualFree(at, part, MEM_DECOMMIT);
    if (IsEmpty(region.AllocationBase))
      VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
    at += part;
    bytes -= part;
  }
  ReleaseSRWLockExclusive(&unmapping);
}

void TrimHostMemory() { _heapmin(); }

}  // namespace paddle_ops

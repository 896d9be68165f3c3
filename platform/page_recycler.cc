#include "paddle_ops/platform/page_recycler.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include "paddle_ops/platform/allocator.h"

namespace paddle_ops {

namespace {

constexpr size_t kHugePage = size_t{2} << 20;
// Only the pages that are touched cost memory.
constexpr size_t kLeastReserved = size_t{64} << 20;

// A long run may go on freeing blocks that the host has sent it.
constexpr size_t kMostKept = 4 * kLeastReserved;
thread_local PageRecycler* current = nullptr;

}  // namespace

std::byte* MapPages(size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(pages);
}

PageRecycler::PageRecycler() : outer_(std::exchange(current, this)) {}

PageRecycler::~PageRecycler() {
  current = outer_;
  for (const auto& [pages, bytes] : unused_) munmap(pages, bytes);
}

PageRecycler* PageRecycler::Current() { return current; }

std::byte* PageRecycler::Take(size_t bytes) {
  // The tightest fit, which leaves the untouched end of a reservation for last.
  auto best = unused_.end();
  for (auto range = unused_.begin(); range != unused_.end(); ++range) {
    if (range->second >= bytes &&
        (best == unused_.end() || range->second < best->second))
      best = range;
  }
  if (best == unused_.end()) {
    const size_t reserved =
        std::max(kLeastReserved, AlignUp(bytes, kHugePage)) + kHugePage;
    std::byte* fresh = MapPages(reserved);
    if (fresh == nullptr) return MapPages(bytes);
    const auto address = reinterpret_cast<uintptr_t>(fresh);
    const size_t skipped = AlignUp(address, kHugePage) - address;
    if (skipped > 0) munmap(fresh, skipped);
    best = unused_.emplace(fresh + skipped, reserved - skipped).first;
    unused_bytes_ += best->second;
  }
  unused_bytes_ -= bytes;
  auto rest = unused_.extract(best);
  std::byte* pages = rest.key();
  rest.key() += bytes;
  rest.mapped() -= bytes;
  if (rest.mapped() > 0) unused_.insert(std::move(rest));
  return pages;
}

void PageRecycler::Return(std::byte* pages, size_t bytes) {
  if (unused_bytes_ > kMostKept) {
    munmap(pages, bytes);
    return;
  }
  unused_bytes_ += bytes;
  auto next = unused_.lower_bound(pages);
  if (next != unused_.end() && next->first == pages + bytes) {
    bytes += next->second;
    next = unused_.erase(next);
  }
  if (next != unused_.begin()) {
    auto& [start, size] = *std::prev(next);
    if (start + size == pages) {
      size += bytes;
      return;
    }
  }
  unused_.emplace(pages, bytes);
}

}  // namespace paddle_ops

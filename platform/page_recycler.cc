#include "paddle_ops/platform/page_recycler.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include "paddle_ops/platform/allocator.h"
#include "paddle_ops/platform/pages.h"

namespace paddle_ops {

namespace {

constexpr size_t kHugePage = size_t{2} << 20;
// Only the pages that are touched cost memory.
constexpr size_t kLeastReserved = size_t{64} << 20;

// A long run may go on freeing blocks that the host has sent it.
constexpr size_t kMostKept = 4 * kLeastReserved;
thread_local PageRecycler* current = nullptr;

}  // namespace

PageRecycler::PageRecycler() : outer_(std::exchange(current, this)) {}

PageRecycler::~PageRecycler() {
  current = outer_;
  for (const auto& [pages, bytes] : holes_) UnmapPages(pages, bytes);
  if (fresh_bytes_ > 0) UnmapPages(fresh_, fresh_bytes_);
}

PageRecycler* PageRecycler::Current() { return current; }

bool PageRecycler::Reserve(size_t bytes) {
  const size_t reserved = std::max(kLeastReserved, bytes) + kHugePage;
  std::byte* pages = MapPages(reserved);
  if (pages == nullptr) return false;
  if (fresh_bytes_ > 0) UnmapPages(fresh_, fresh_bytes_);
  const auto address = reinterpret_cast<uintptr_t>(pages);
  const size_t skipped = AlignUp(address, kHugePage) - address;
  if (skipped > 0) UnmapPages(pages, skipped);
  fresh_ = pages + skipped;
  fresh_bytes_ = reserved - skipped;
  return true;
}

void PageRecycler::ReleaseLargeHoles(size_t bytes) {
  for (auto hole = holes_.begin(); hole != holes_.end() && bytes > 0;) {
    if (hole->second < kHugePage) {
      ++hole;
      continue;
    }
    UnmapPages(hole->first, hole->second);
    bytes -= std::min(bytes, hole->second);
    hole_bytes_ -= hole->second;
    hole = holes_.erase(hole);
  }
}

std::byte* PageRecycler::Take(size_t bytes) {
  auto best = holes_.end();
  auto last = holes_.end();
  for (auto hole = holes_.begin(); hole != holes_.end(); ++hole) {
    if (hole->second >= bytes &&
        (best == holes_.end() || hole->second < best->second))
      best = hole;
    if (hole->first + hole->second == fresh_) last = hole;
  }
  if (best != holes_.end()) {
    auto rest = holes_.extract(best);
    std::byte* pages = std::exchange(rest.key(), rest.key() + bytes);
    hole_bytes_ -= bytes;
    rest.mapped() -= bytes;
    if (rest.mapped() > 0) holes_.insert(std::move(rest));
    return pages;
  }
  size_t reused = 0;
  if (last != holes_.end() && last->second + fresh_bytes_ >= bytes) {
    reused = last->second;
    hole_bytes_ -= reused;
    holes_.erase(last);
  } else if (fresh_bytes_ < bytes && !Reserve(bytes)) {
    return MapPages(bytes);
  }
  // Holes that are too small for this block must not add to the peak.
  ReleaseLargeHoles(bytes - reused);
  fresh_ += bytes - reused;
  fresh_bytes_ -= bytes - reused;
  return fresh_ - bytes;
}

void PageRecycler::Return(std::byte* pages, size_t bytes) {
  if (hole_bytes_ > kMostKept) {
    UnmapPages(pages, bytes);
    return;
  }
  hole_bytes_ += bytes;
  auto next = holes_.lower_bound(pages);
  if (next != holes_.end() && next->first == pages + bytes) {
    bytes += next->second;
    next = holes_.erase(next);
  }
  if (next != holes_.begin()) {
    auto& [start, size] = *std::prev(next);
    if (start + size == pages) {
      size += bytes;
      return;
    }
  }
  holes_.emplace(pages, bytes);
}

}  // namespace paddle_ops

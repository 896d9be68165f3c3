#include "paddle_ops/framework/runtime/memory_planner.h"

#include <algorithm>
#include <span>
#include <vector>

#include "paddle_ops/platform/allocator.h"

namespace paddle_ops {

MemoryPlan PlanMemory(std::span<const MemoryRequest> requests) {
  // A chain of requests that reuse each other is placed as one.
  struct Chain {
    size_t bytes = 0;
    int first = 0;
    int last = 0;
    size_t offset = 0;
  };
  std::vector<Chain> chains;
  std::vector<size_t> chain_of;
  for (const MemoryRequest& request : requests) {
    if (request.reuses < 0) chains.push_back({0, request.first});
    chain_of.push_back(request.reuses < 0 ? chains.size() - 1
                                          : chain_of[request.reuses]);
    Chain& chain = chains[chain_of.back()];
    chain.bytes = std::max(chain.bytes, AlignUp(request.bytes));
    chain.last = std::max(chain.last, request.last);
  }

  // Largest first, each at the lowest offset that is free for its whole life.
  std::vector<Chain*> by_size;
  by_size.reserve(chains.size());
  for (Chain& chain : chains) by_size.push_back(&chain);
  std::stable_sort(
      by_size.begin(), by_size.end(),
      [](const Chain* a, const Chain* b) { return a->bytes > b->bytes; });
  MemoryPlan plan;
  std::vector<Chain> by_offset;
  for (Chain* chain : by_size) {
    for (const Chain& placed : by_offset) {
      if (placed.offset >= chain->offset + chain->bytes) break;
      if (placed.last < chain->first || placed.first > chain->last) continue;
      chain->offset = std::max(chain->offset, placed.offset + placed.bytes);
    }
    const auto after =
        std::upper_bound(by_offset.begin(), by_offset.end(), chain->offset,
                         [](size_t offset, const Chain& placed) {
                           return offset < placed.offset;
                         });
    by_offset.insert(after, *chain);
    plan.total_bytes = std::max(plan.total_bytes, chain->offset + chain->bytes);
  }
  for (const size_t chain : chain_of)
    plan.offsets.push_back(chains[chain].offset);
  return plan;
}

}  // namespace paddle_ops

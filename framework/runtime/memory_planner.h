#ifndef PADDLE_OPS_FRAMEWORK_RUNTIME_MEMORY_PLANNER_H_
#define PADDLE_OPS_FRAMEWORK_RUNTIME_MEMORY_PLANNER_H_

#include <span>
#include <vector>

namespace paddle_ops {

// A tensor that needs memory from step `first` to step `last`, inclusive.
struct MemoryRequest {
  size_t bytes = 0;
  int first = 0;
  int last = 0;
  // An earlier request, ending at `first`, whose address this one takes; or -1.
  int reuses = -1;
};

struct MemoryPlan {
  std::vector<size_t> offsets;  // Aligned, one for each request.
  size_t total_bytes = 0;
};

// Requests whose lifetimes meet get disjoint ranges, unless one reuses the
// other.
MemoryPlan PlanMemory(std::span<const MemoryRequest> requests);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_RUNTIME_MEMORY_PLANNER_H_

#include "paddle_ops/framework/runtime/arena.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "paddle_ops/framework/runtime/memory_planner.h"

namespace paddle_ops {

void Arena::Spill(Room& room, const TensorMeta& meta, Tensor& tensor) {
  needs_plan_ = true;
  room.never_reuses |= room.reuses >= 0 && !room.IsLike(rooms_[room.reuses]);
  // Forgotten if the allocation fails, so that no plan asks for it again.
  const size_t bytes = std::exchange(room.bytes, 0);
  if (device_ == nullptr) {
    tensor.Allocate(meta);
  } else {
    tensor.Allocate(meta, *device_);
  }
  room.bytes = bytes;
}

void Arena::BeginAt(int index, int step) {
  Room& room = rooms_[index];
  if (room.begins_at <= step) return;
  room.begins_at = step;
  room.never_reuses = true;
  room.is_planned = false;
}

void Arena::Release() {
  memory_ = {};
  device_memory_ = {};
  rooms_.assign(rooms_.size(), {});
}

void Arena::Plan() {
  std::vector<MemoryRequest> requests;
  requests.reserve(rooms_.size());
  for (size_t i = 0; i < rooms_.size(); ++i) {
    Room& room = rooms_[i];
    if (room.bytes > room.capacity) {
      // What has grown once may go on growing, as in a decoder's loop.
      room.capacity =
          AlignUp(room.bytes + (room.capacity > 0 ? room.bytes / 8 : 0));
    }
    room.is_planned = false;
    room.reuses = -1;
    for (const int other : temporaries_[i].reusable) {
      if (room.reuses < 0 && !room.never_reuses && room.IsLike(rooms_[other]))
        room.reuses = other;
    }
    requests.push_back({room.capacity,
                        std::min(temporaries_[i].first_step, room.begins_at),
                        temporaries_[i].last_step, room.reuses});
  }
  const MemoryPlan plan = PlanMemory(requests);
  if (bytes() <= plan.total_bytes) {
    memory_ = {};
    device_memory_ = {};
    const size_t size = plan.total_bytes + kAlignment;
    try {
      if (device_ == nullptr) {
        memory_ = AlignedArray<std::byte>(size);
      } else {
        device_memory_.Allocate({DType::kUInt8, {static_cast<int64_t>(size)}},
                                *device_);
      }
    } catch (const Error&) {
      return Release();
    }
  }
  for (size_t i = 0; i < rooms_.size(); ++i) {
    rooms_[i].is_planned = true;
    rooms_[i].offset = plan.offsets[i];
  }
  needs_plan_ = false;
}

}  // namespace paddle_ops

#ifndef PADDLE_OPS_FRAMEWORK_RUNTIME_ARENA_H_
#define PADDLE_OPS_FRAMEWORK_RUNTIME_ARENA_H_

#include <cstddef>
#include <limits>
#include <vector>

#include "paddle_ops/framework/core/tensor.h"
#include "paddle_ops/framework/runtime/executable.h"
#include "paddle_ops/platform/allocator.h"

namespace paddle_ops {

// The memory of one frame's temporaries, on the host or on a device. A tensor
// that fits its planned room goes there; any other spills to memory of its own
// and asks for a new plan. Rooms only grow, so nothing depends on exact shapes.
// Not thread-safe.
class Arena {
 public:
  // Both must outlive it. `device` is null for the host.
  explicit Arena(const std::vector<Temporary>& temporaries,
                 StreamDevice* device = nullptr)
      : temporaries_(temporaries),
        device_(device),
        rooms_(temporaries.size()) {}

  // Gives `tensor`, the variable of temporary `index`, uninitialised memory.
  void Place(int index, const TensorMeta& meta, Tensor& tensor) {
    Room& room = rooms_[index];
    room.bytes = meta.bytes();
    room.dtype = meta.dtype();
    if (!room.is_planned || room.bytes > room.capacity ||
        (room.reuses >= 0 && !room.IsLike(rooms_[room.reuses]))) {
      Spill(room, meta, tensor);
    } else if (device_ == nullptr) {
      tensor.Borrow(meta, memory_.data() + room.offset);
    } else {
      tensor.TakePart(meta, device_memory_, room.offset);
    }
  }

  // Keeps room for a tensor that this run does without.
  void Reserve(int index, DType dtype, size_t bytes) {
    rooms_[index].dtype = dtype;
    rooms_[index].bytes = bytes;
    needs_plan_ |= bytes > rooms_[index].capacity;
  }
  // From now on the tensor may be written from this earlier step on, so it is
  // over no other that lives there.
  void BeginAt(int index, int step);

  bool needs_plan() const { return needs_plan_; }
  // Call these only while no temporary is alive. With too little memory for a
  // plan, tensors go on spilling.
  void Plan();
  void Release();
  size_t bytes() const { return memory_.size() + device_memory_.bytes(); }

 private:
  struct Room {
    // Equal bytes are not enough: a mask can be as large as a wider operand
    // that is broadcast.
    bool IsLike(const Room& other) const {
      return bytes == other.bytes && dtype == other.dtype;
    }
    bool is_planned = false;
    size_t offset = 0;
    size_t capacity = 0;
    // Of its latest tensor.
    size_t bytes = 0;
    DType dtype = DType::kUndefined;
    int begins_at = std::numeric_limits<int>::max();
    int reuses = -1;
    // Reusing an unlike input is unsafe, and that has come up.
    bool never_reuses = false;
  };

  void Spill(Room& room, const TensorMeta& meta, Tensor& tensor);

  const std::vector<Temporary>& temporaries_;
  StreamDevice* device_;
  std::vector<Room> rooms_;
  // It uses one of these.
  AlignedArray<std::byte> memory_;
  Tensor device_memory_;
  bool needs_plan_ = false;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_RUNTIME_ARENA_H_

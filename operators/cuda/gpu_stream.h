#ifndef PADDLE_OPS_OPERATORS_CUDA_GPU_STREAM_H_
#define PADDLE_OPS_OPERATORS_CUDA_GPU_STREAM_H_

#include <cstddef>
#include <utility>
#include <vector>

#include "paddle_ops/operators/cuda/libraries.h"
#include "paddle_ops/platform/back_end.h"

namespace paddle_ops::cuda {

// What the built-in kernels need of their device, which is a GPU's stream or
// the tests' stand-in for one. Only the task that computes on it calls these.
class GpuStream : public StreamDevice {
 public:
  static GpuStream& Of(Device& device) {
    return static_cast<GpuStream&>(device);
  }

  // With null, every product runs on our own kernels.
  virtual Libraries* libraries() = 0;

  // Scratch memory is a stack of blocks, which only grow. See Scratch.
  void* PushScratch(size_t bytes) {
    if (scratch_depth_ == scratch_.size()) scratch_.emplace_back();
    Block& block = scratch_[scratch_depth_];
    if (block.bytes < bytes) {
      if (block.data != nullptr) Free(std::exchange(block, {}).data);
      block = {Allocate(bytes), bytes};
    }
    ++scratch_depth_;
    return block.data;
  }
  void PopScratch() { --scratch_depth_; }

 protected:
  // A subclass calls it when it is trimmed or destroyed.
  void FreeScratch() {
    for (const Block& block : std::exchange(scratch_, {})) {
      if (block.data != nullptr) Free(block.data);
    }
  }

 private:
  struct Block {
    void* data = nullptr;
    size_t bytes = 0;
  };

  std::vector<Block> scratch_;
  size_t scratch_depth_ = 0;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_GPU_STREAM_H_

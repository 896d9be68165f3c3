// Device code that only moves elements.

#ifndef PADDLE_OPS_OPERATORS_CUDA_MOVES_H_
#define PADDLE_OPS_OPERATORS_CUDA_MOVES_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/cuda/memory.h"

namespace paddle_ops::cuda {

// Elements have 1, 2, 4 or 8 bytes. This one takes the low ones of `bits`.
PADDLE_OPS_ON_DEVICE inline void SetElement(void* to, int64_t i, uint64_t bits,
                                            size_t size) {
  switch (size) {
    case 1:
      static_cast<uint8_t*>(to)[i] = static_cast<uint8_t>(bits);
      break;
    case 2:
      static_cast<uint16_t*>(to)[i] = static_cast<uint16_t>(bits);
      break;
    case 4:
      static_cast<uint32_t*>(to)[i] = static_cast<uint32_t>(bits);
      break;
    default:
      static_cast<uint64_t*>(to)[i] = bits;
  }
}

PADDLE_OPS_ON_DEVICE inline void MoveElement(void* to, int64_t i,
                                             const void* from, int64_t j,
                                             size_t size) {
  SetElement(to, i,
             size == 4   ? static_cast<const uint32_t*>(from)[j]
             : size == 2 ? static_cast<const uint16_t*>(from)[j]
             : size == 1 ? static_cast<const uint8_t*>(from)[j]
                         : static_cast<const uint64_t*>(from)[j],
             size);
}

struct CopyBody {
  compute::StridedLoop<2> walk;
  void* to;
  const void* from;
  size_t element_size;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const auto at = walk.At(i);
    MoveElement(to, at[0], from, at[1], element_size);
  }
};

// A negative index gives zeros.
struct GatherBody {
  compute::AxisSplit split;
  const int64_t* indices;
  int64_t index_count;
  void* to;
  const void* from;
  size_t element_size;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const int64_t run = i / split.inner;
    const int64_t index = indices[run % index_count];
    const int64_t at =
        (run / index_count * split.extent + index) * split.inner +
        i % split.inner;
    if (index < 0) return SetElement(to, i, 0, element_size);
    MoveElement(to, i, from, at, element_size);
  }
};

inline void LaunchCopy(const KernelContext& c, const compute::StridedCopy& copy,
                       void* to, const void* from, size_t element_size) {
  if (copy.loop().size() == 0) return;
  LaunchEach(
      c.device(), copy.loop().size(),
      CopyBody{copy.loop(),
               static_cast<std::byte*>(to) + copy.to_offset() * element_size,
               static_cast<const std::byte*>(from) +
                   copy.from_offset() * element_size,
               element_size});
}

// The indices are in the host's memory, and have been checked.
inline void LaunchGather(const KernelContext& c,
                         const compute::AxisSplit& split,
                         std::span<const int64_t> indices, Input from,
                         Output to) {
  const Scratch uploaded(c, indices);
  LaunchEach(
      c.device(), c[to].numel(),
      GatherBody{split, uploaded.data<int64_t>(), std::ssize(indices),
                 c.WriteBytes(to), c.ReadBytes(from), SizeOf(c[from].dtype())});
}

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_MOVES_H_

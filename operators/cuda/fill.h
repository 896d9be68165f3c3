#ifndef PADDLE_OPS_OPERATORS_CUDA_FILL_H_
#define PADDLE_OPS_OPERATORS_CUDA_FILL_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "paddle_ops/framework/op/launch.h"

namespace paddle_ops::cuda {

// It stores 16 aligned bytes at a time, and single bytes at the two ends.
struct FillBody {
  struct alignas(16) Pattern {
    uint8_t bytes[16];
  };

  uintptr_t begin;
  uintptr_t end;
  Pattern pattern;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const uintptr_t first = (begin / 16 + i) * 16;
    if (first >= begin && first + 16 <= end) {
      *reinterpret_cast<Pattern*>(first) = pattern;
      return;
    }
    for (uintptr_t at = first; at < first + 16; ++at) {
      if (at >= begin && at < end)
        *reinterpret_cast<uint8_t*>(at) = pattern.bytes[at % 16];
    }
  }
};

// As Device::FillBytes(). `to` is aligned to `element_size`.
inline void QueueFill(Device& device, void* to, const void* element,
                      size_t element_size, size_t count) {
  if (count == 0) return;
  const auto begin = reinterpret_cast<uintptr_t>(to);
  FillBody body{begin, begin + count * element_size};
  for (size_t at = 0; at < sizeof(body.pattern); at += element_size)
    std::memcpy(body.pattern.bytes + at, element, element_size);
  LaunchEach(device, static_cast<int64_t>((body.end + 15) / 16 - begin / 16),
             body);
}

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_FILL_H_

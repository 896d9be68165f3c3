#ifndef PADDLE_OPS_PLATFORM_HASH_H_
#define PADDLE_OPS_PLATFORM_HASH_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace paddle_ops {

// FNV-1a. Checkpoints hold it, so it never changes.
struct StableHash {
  void Add(const void* data, size_t bytes) {
    for (const uint8_t byte :
         std::span(static_cast<const uint8_t*>(data), bytes))
      value = (value ^ byte) * 0x100000001b3;
  }

  uint64_t value = 0xcbf29ce484222325;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_HASH_H_

#ifndef PADDLE_OPS_PLATFORM_HALF_H_
#define PADDLE_OPS_PLATFORM_HALF_H_

#include <cstdint>
#include <type_traits>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// IEEE binary16 storage. It has no arithmetic of its own: it widens to float
// implicitly, and narrows, to nearest even, only when asked.
struct PADDLE_OPS_API Half {
  Half() = default;
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  explicit Half(T value) : bits(Narrow(static_cast<float>(value))) {}

  operator float() const;  // NOLINT(google-explicit-constructor)

  uint16_t bits;

 private:
  static uint16_t Narrow(float value);
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_HALF_H_

#include <bit>
#include <cstdint>

#include "paddle_float16.h"
#include "paddle_ops/platform/half.h"

namespace paddle_infer::ops_internal {

uint16_t HalfFormat::Narrow(float value) {
  return paddle_ops::Half(value).bits;
}
float HalfFormat::Widen(uint16_t bits) {
  return std::bit_cast<paddle_ops::Half>(bits);
}

uint16_t BFloat16Format::Narrow(float value) {
  return paddle_ops::BFloat16(value).bits;
}
float BFloat16Format::Widen(uint16_t bits) {
  return std::bit_cast<paddle_ops::BFloat16>(bits);
}

}  // namespace paddle_infer::ops_internal

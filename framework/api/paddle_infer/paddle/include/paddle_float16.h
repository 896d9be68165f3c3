#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_FLOAT16_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_FLOAT16_H_

// The 16-bit element types, under Paddle's names. They are plain values, and
// valid C++11.
#include <cstdint>
#include <type_traits>

#include "paddle_infer_declare.h"

namespace paddle_infer {
// Hosts say `using namespace paddle_infer`, and may have an `internal` too.
namespace ops_internal {

struct PD_INFER_DECL HalfFormat {
  static uint16_t Narrow(float value);
  static float Widen(uint16_t bits);
};
struct PD_INFER_DECL BFloat16Format {
  static uint16_t Narrow(float value);
  static float Widen(uint16_t bits);
};

// It rounds to nearest even. Arithmetic on it is done in float.
template <class Format>
struct Float16 {
  template <class T>
  using IfNumber = typename std::enable_if<std::is_arithmetic<T>::value>::type;

  Float16() = default;
  template <class T, class = IfNumber<T>>
  explicit Float16(T value) : x(Format::Narrow(static_cast<float>(value))) {}
  template <class T, class = IfNumber<T>>
  Float16& operator=(T value) {
    return *this = Float16(value);
  }
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator float() const { return Format::Widen(x); }

  // The bits.
  uint16_t x;
};

}  // namespace ops_internal
}  // namespace paddle_infer

namespace phi {
namespace dtype {

using float16 =
    paddle_infer::ops_internal::Float16<paddle_infer::ops_internal::HalfFormat>;
using bfloat16 = paddle_infer::ops_internal::Float16<
    paddle_infer::ops_internal::BFloat16Format>;

}  // namespace dtype

using dtype::bfloat16;
using dtype::float16;

}  // namespace phi

namespace paddle {
namespace platform {

using phi::dtype::bfloat16;
using phi::dtype::float16;

}  // namespace platform
}  // namespace paddle

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_FLOAT16_H_

// The lists of element types that kernels are registered for.

#ifndef PADDLE_OPS_FRAMEWORK_OP_TYPES_H_
#define PADDLE_OPS_FRAMEWORK_OP_TYPES_H_

#include <cstdint>

#include "paddle_ops/platform/dtype.h"

namespace paddle_ops {

template <class... T>
struct Types {};

inline constexpr Types<float> kOnlyFloat;
inline constexpr Types<float, double> kFloats;
inline constexpr Types<Half, float, double> kFloatsAndHalf;
// A device's kernels compute these in float32.
inline constexpr Types<Half, BFloat16, float> kDeviceFloats;
inline constexpr Types<int32_t, int64_t, float, double> kNumbers;
inline constexpr Types<Complex64, Complex128> kComplexes;
// These are all the real types that kernels compute in.
inline constexpr Types<bool, uint8_t, int8_t, int16_t, int32_t, int64_t, Half,
                       float, double>
    kEveryType;
// These are all the real types that a tensor can hold.
inline constexpr Types<bool, uint8_t, int8_t, int16_t, int32_t, int64_t, Half,
                       BFloat16, float, double>
    kStoredTypes;

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_TYPES_H_

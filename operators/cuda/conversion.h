// Conversions between any two real dtypes, by ConvertElement()'s rules.

#ifndef PADDLE_OPS_OPERATORS_CUDA_CONVERSION_H_
#define PADDLE_OPS_OPERATORS_CUDA_CONVERSION_H_

#include <cmath>
#include <cstdint>

#include "paddle_ops/operators/cuda/floats.h"

namespace paddle_ops::cuda {

struct ConversionBody {
  const void* from;
  DType from_dtype;
  void* to;
  DType to_dtype;
  // Whether a 16-bit float is rounded towards zero, as old releases cast.
  bool truncates = false;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    switch (from_dtype) {
      case DType::kBool:
      case DType::kUInt8:
        return Store(i, Load<uint8_t>(i));
      case DType::kInt8:
        return Store(i, Load<int8_t>(i));
      case DType::kInt16:
        return Store(i, Load<int16_t>(i));
      case DType::kInt32:
        return Store(i, Load<int32_t>(i));
      case DType::kInt64:
        return Store(i, Load<int64_t>(i));
      case DType::kFloat64:
        return Store(i, static_cast<const double*>(from)[i]);
      default:
        return Store(i, FloatReader{from, from_dtype}[i]);
    }
  }

  template <class Integer>
  PADDLE_OPS_ON_DEVICE int64_t Load(int64_t i) const {
    return static_cast<const Integer*>(from)[i];
  }
  template <class To, class From>
  PADDLE_OPS_ON_DEVICE void StoreAs(int64_t i, From value) const {
    static_cast<To*>(to)[i] = ConvertElement<To>(value);
  }
  template <class From>
  PADDLE_OPS_ON_DEVICE void Store(int64_t i, From value) const {
    switch (to_dtype) {
      case DType::kBool:
        return StoreAs<bool>(i, value);
      case DType::kUInt8:
      case DType::kInt8:
        return StoreAs<uint8_t>(i, value);
      case DType::kInt16:
        return StoreAs<int16_t>(i, value);
      case DType::kInt32:
        return StoreAs<int32_t>(i, value);
      case DType::kInt64:
        return StoreAs<int64_t>(i, value);
      case DType::kFloat64:
        return StoreAs<double>(i, value);
      default:
        return StoreFloat(i, static_cast<float>(value));
    }
  }
  PADDLE_OPS_ON_DEVICE void StoreFloat(int64_t i, float value) const {
    const FloatWriter out{to, to_dtype};
    // Past the largest float16, old releases go to infinity.
    const bool overflows = to_dtype == DType::kFloat16 && fabsf(value) > 65504;
    out.Set(i, truncates && overflows ? value * 2 : value);
    if (truncates && !overflows && fabsf(out.reader()[i]) > fabsf(value))
      --static_cast<uint16_t*>(to)[i];
  }
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_CONVERSION_H_

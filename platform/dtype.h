// Element types, and the ways between them and C++ types.

#ifndef PADDLE_OPS_PLATFORM_DTYPE_H_
#define PADDLE_OPS_PLATFORM_DTYPE_H_

#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/half.h"

namespace paddle_ops {

// Numbered as in Paddle's files.
enum class DType : int8_t {
  kUndefined = -1,
  kBool = 0,
  kInt16 = 1,
  kInt32 = 2,
  kInt64 = 3,
  kFloat16 = 4,
  kFloat32 = 5,
  kFloat64 = 6,
  kUInt8 = 20,
  kInt8 = 21,
  kBFloat16 = 22,
  kComplex64 = 23,
  kComplex128 = 24,
};

using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;

constexpr size_t SizeOf(DType dtype) {
  switch (dtype) {
    case DType::kBool:
    case DType::kUInt8:
    case DType::kInt8:
      return 1;
    case DType::kInt16:
    case DType::kFloat16:
    case DType::kBFloat16:
      return 2;
    case DType::kInt32:
    case DType::kFloat32:
      return 4;
    case DType::kInt64:
    case DType::kFloat64:
    case DType::kComplex64:
      return 8;
    case DType::kComplex128:
      return 16;
    default:
      return 0;
  }
}

constexpr bool IsFloat(DType dtype) {
  return dtype == DType::kFloat16 || dtype == DType::kBFloat16 ||
         dtype == DType::kFloat32 || dtype == DType::kFloat64;
}
constexpr bool IsComplex(DType dtype) {
  return dtype == DType::kComplex64 || dtype == DType::kComplex128;
}
// The dtype of a complex number's parts. Any other stays as it is.
constexpr DType RealOf(DType dtype) {
  return dtype == DType::kComplex64    ? DType::kFloat32
         : dtype == DType::kComplex128 ? DType::kFloat64
                                       : dtype;
}
// The dtype whose parts are float32 or float64. Any other stays as it is.
constexpr DType ComplexOf(DType dtype) {
  return dtype == DType::kFloat32   ? DType::kComplex64
         : dtype == DType::kFloat64 ? DType::kComplex128
                                    : dtype;
}
constexpr bool IsInteger(DType dtype) {
  return dtype != DType::kUndefined && dtype != DType::kBool &&
         !IsFloat(dtype) && !IsComplex(dtype);
}

// NumPy's names: "float32", "int64", "bool".
PADDLE_OPS_API std::string_view DTypeName(DType dtype);
PADDLE_OPS_API std::optional<DType> DTypeFromName(std::string_view name);
// Throws kUnsupported for a Paddle type number that has no DType.
PADDLE_OPS_API DType DTypeFromNumber(int64_t number);
inline void AppendText(std::string& text, DType dtype) {
  text += DTypeName(dtype);
}

template <class T>
inline constexpr DType kDTypeOf = DType::kUndefined;
template <>
inline constexpr DType kDTypeOf<bool> = DType::kBool;
template <>
inline constexpr DType kDTypeOf<int8_t> = DType::kInt8;
template <>
inline constexpr DType kDTypeOf<uint8_t> = DType::kUInt8;
template <>
inline constexpr DType kDTypeOf<int16_t> = DType::kInt16;
template <>
inline constexpr DType kDTypeOf<int32_t> = DType::kInt32;
template <>
inline constexpr DType kDTypeOf<int64_t> = DType::kInt64;
template <>
inline constexpr DType kDTypeOf<Half> = DType::kFloat16;
template <>
inline constexpr DType kDTypeOf<BFloat16> = DType::kBFloat16;
template <>
inline constexpr DType kDTypeOf<float> = DType::kFloat32;
template <>
inline constexpr DType kDTypeOf<double> = DType::kFloat64;
template <>
inline constexpr DType kDTypeOf<Complex64> = DType::kComplex64;
template <>
inline constexpr DType kDTypeOf<Complex128> = DType::kComplex128;

template <class T>
inline constexpr bool kIsFloat = IsFloat(kDTypeOf<T>);
template <class T>
inline constexpr bool kIsComplex = IsComplex(kDTypeOf<T>);

// The type in which arithmetic on T is done.
template <class T>
using MathType = std::conditional_t<kIsFloat<T> && sizeof(T) == 2, float, T>;

// A cast that is defined for every value. Floats truncate towards zero and
// saturate at the range of int64 (int32 for int32), NaN gives 0, and narrower
// integers wrap. A complex number gives its real part, but for a bool.
template <class To, class From>
constexpr To ConvertElement(From from) {
  const MathType<From> value = from;
  if constexpr (std::is_same_v<To, bool>) {
    return value != MathType<From>{};
  } else if constexpr (kIsComplex<From> && !kIsComplex<To>) {
    return ConvertElement<To>(value.real());
  } else if constexpr (kIsComplex<To> && !kIsComplex<From>) {
    return static_cast<typename To::value_type>(value);
  } else if constexpr (kIsFloat<From> && !kIsFloat<To>) {
    using Wide = std::conditional_t<std::is_same_v<To, int32_t>, To, int64_t>;
    using Limits = std::numeric_limits<Wide>;
    constexpr auto kBound = -static_cast<MathType<From>>(Limits::min());
    if (value >= kBound) return static_cast<To>(Limits::max());
    if (value >= -kBound) return static_cast<To>(static_cast<Wide>(value));
    return static_cast<To>(value < 0 ? Limits::min() : 0);
  } else {
    return static_cast<To>(value);
  }
}

// Returns visit(T{}) for the C++ type of `dtype`, which must be real.
template <class Visitor>
decltype(auto) VisitDType(DType dtype, const Visitor& visit) {
  switch (dtype) {
    case DType::kBool:
      return visit(bool{});
    case DType::kInt8:
      return visit(int8_t{});
    case DType::kUInt8:
      return visit(uint8_t{});
    case DType::kInt16:
      return visit(int16_t{});
    case DType::kInt32:
      return visit(int32_t{});
    case DType::kInt64:
      return visit(int64_t{});
    case DType::kFloat16:
      return visit(Half{});
    case DType::kBFloat16:
      return visit(BFloat16{});
    case DType::kFloat32:
      return visit(float{});
    case DType::kFloat64:
      return visit(double{});
    default:
      if (IsComplex(dtype))
        Fail(ErrorCode::kUnsupported, "a tensor of ", dtype,
             " is not supported here");
      Fail(ErrorCode::kInvalidArgument, "the tensor has no value");
  }
}

// The same for any dtype.
template <class Visitor>
decltype(auto) VisitRealOrComplex(DType dtype, const Visitor& visit) {
  if (dtype == DType::kComplex64) return visit(Complex64{});
  if (dtype == DType::kComplex128) return visit(Complex128{});
  return VisitDType(dtype, visit);
}

// Sixteen bytes, with no more alignment than a complex128 has.
struct Bits128 {
  bool operator==(const Bits128&) const = default;

  uint64_t halves[2];
};

// Returns visit(U{}) for the unsigned type of `size` bytes: for code that only
// moves elements.
template <class Visitor>
decltype(auto) VisitElementSize(size_t size, const Visitor& visit) {
  switch (size) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(uint16_t{});
    case 4:
      return visit(uint32_t{});
    case 8:
      return visit(uint64_t{});
    case 16:
      return visit(Bits128{});
    default:
      Fail(ErrorCode::kInternal, "no element has ", size, " bytes");
  }
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_DTYPE_H_

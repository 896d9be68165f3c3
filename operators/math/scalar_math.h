// Arithmetic on elements that is defined for every value: integers wrap, and
// dividing one by zero is an error.

#ifndef PADDLE_OPS_OPERATORS_MATH_SCALAR_MATH_H_
#define PADDLE_OPS_OPERATORS_MATH_SCALAR_MATH_H_

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "paddle_ops/platform/dtype.h"
#include "paddle_ops/platform/error.h"

namespace paddle_ops {

template <class T>
using WrappingType = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <class T>
T Add(T a, T b) {
  return static_cast<T>(static_cast<WrappingType<T>>(a) +
                        static_cast<WrappingType<T>>(b));
}
template <class T>
T Subtract(T a, T b) {
  return static_cast<T>(static_cast<WrappingType<T>>(a) -
                        static_cast<WrappingType<T>>(b));
}
template <class T>
T Multiply(T a, T b) {
  const WrappingType<T> product =
      static_cast<WrappingType<T>>(a) * static_cast<WrappingType<T>>(b);
  return static_cast<T>(product);
}

// Integers round towards zero.
template <class T>
T Divide(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == 0) Fail(ErrorCode::kInvalidArgument, "integer division by zero");
    if (static_cast<int64_t>(b) == -1) return Subtract(T{0}, a);
  }
  return static_cast<T>(a / b);
}

// These three are for integers. The first has the sign of the dividend.
template <class T>
T Remainder(T a, T b) {
  return Subtract(a, Multiply(Divide(a, b), b));
}

// It has the sign of the divisor.
template <class T>
T Modulo(T a, T b) {
  const T rest = Remainder(a, b);
  return rest != 0 && (rest > 0) != (b > 0) ? Add(rest, b) : rest;
}

template <class T>
T FloorDivide(T a, T b) {
  const T rest = Remainder(a, b);
  const T quotient = Divide(a, b);
  return rest != 0 && (rest > 0) != (b > 0) ? Subtract(quotient, T{1})
                                            : quotient;
}

template <class T>
T Power(T base, T exponent) {
  if constexpr (kIsFloat<T>) {
    return exponent == 2 ? base * base : std::pow(base, exponent);
  } else {
    if (exponent < 0) return ConvertElement<T>(std::pow(base, exponent));
    T result = 1;
    for (; exponent > 0; exponent /= 2, base = Multiply(base, base)) {
      if (exponent % 2 != 0) result = Multiply(result, base);
    }
    return result;
  }
}

inline double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
inline double Softplus(double x, double beta, double threshold) {
  return beta * x > threshold ? x : std::log1p(std::exp(beta * x)) / beta;
}

// These two give NaN if either operand is NaN.
template <class T>
T Maximum(T a, T b) {
  return a > b || std::isnan(a) ? a : b;
}
template <class T>
T Minimum(T a, T b) {
  return a < b || std::isnan(a) ? a : b;
}

// A total order, in which NaN is the largest.
template <class T>
bool Less(T a, T b) {
  return a < b || (std::isnan(b) && !std::isnan(a));
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_MATH_SCALAR_MATH_H_

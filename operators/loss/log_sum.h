#ifndef PADDLE_OPS_OPERATORS_LOSS_LOG_SUM_H_
#define PADDLE_OPS_OPERATORS_LOSS_LOG_SUM_H_

#include <cmath>
#include <limits>
#include <numbers>

namespace paddle_ops {

// log(exp(a) + exp(b)), without overflow.
inline double LogSum(double a, double b) {
  if (a == b) return a + std::numbers::ln2;
  return a > b ? a + std::log1p(std::exp(b - a))
               : b + std::log1p(std::exp(a - b));
}

inline constexpr double kLogOfZero = -std::numeric_limits<double>::infinity();

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_LOSS_LOG_SUM_H_

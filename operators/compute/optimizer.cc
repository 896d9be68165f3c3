#include "paddle_ops/operators/compute/optimizer.h"

#include <cmath>
#include <cstdint>
#include <numeric>

#include "paddle_ops/operators/compute/denormals.h"

namespace paddle_ops::compute {

// The moments of a parameter that has no gradient decay into denormals, hence
// the flushes.

template <class T>
void Sgd(double rate, const T* grad, T* parameter, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    parameter[i] -= static_cast<T>(rate) * grad[i];
}

template <class T>
void Momentum(const MomentumStep& step, const T* grad, T* parameter,
              T* velocity, int64_t count) {
  const FlushDenormals flush;
  const auto mu = static_cast<T>(step.mu);
  const auto scale = static_cast<T>(step.grad_scale);
  const auto decay = static_cast<T>(step.l2_decay);
  const auto by_grad = static_cast<T>(step.nesterov ? step.rate : 0);
  const auto by_velocity =
      static_cast<T>(step.nesterov ? step.rate * step.mu : step.rate);
  for (int64_t i = 0; i < count; ++i) {
    const T g = grad[i] * scale + parameter[i] * decay;
    velocity[i] = velocity[i] * mu + g;
    parameter[i] -= g * by_grad + velocity[i] * by_velocity;
  }
}

template <class T>
void Adam(const AdamStep& step, const T* grad, T* parameter, T* mean, T* square,
          int64_t count) {
  const FlushDenormals flush;
  const auto beta1 = static_cast<T>(step.beta1);
  const auto beta2 = static_cast<T>(step.beta2);
  const auto rate = static_cast<T>(step.rate);
  const auto epsilon = static_cast<T>(step.epsilon);
  const auto kept = static_cast<T>(step.kept);
  for (int64_t i = 0; i < count; ++i) {
    const T g = grad[i];
    const T first = mean[i] = beta1 * mean[i] + (1 - beta1) * g;
    const T second = square[i] = beta2 * square[i] + (1 - beta2) * g * g;
    parameter[i] =
        parameter[i] * kept - rate * first / (std::sqrt(second) + epsilon);
  }
}

template <class T>
double SumOfSquares(const T* values, int64_t count) {
  // Independent sums let the compiler use vectors.
  constexpr int kSums = 8;
  double sums[kSums] = {};
  int64_t i = 0;
  for (; i + kSums <= count; i += kSums) {
    for (int k = 0; k < kSums; ++k)
      sums[k] += double{values[i + k]} * values[i + k];
  }
  for (; i < count; ++i) sums[0] += double{values[i]} * values[i];
  return std::accumulate(sums, sums + kSums, 0.0);
}

template <class T>
void Scale(double factor, T* values, int64_t count) {
  const FlushDenormals flush;
  for (int64_t i = 0; i < count; ++i) values[i] *= static_cast<T>(factor);
}

template double SumOfSquares(const float*, int64_t);
template double SumOfSquares(const double*, int64_t);
template void Scale(double, float*, int64_t);
template void Scale(double, double*, int64_t);
template void Sgd(double, const float*, float*, int64_t);
template void Sgd(double, const double*, double*, int64_t);
template void Momentum(const MomentumStep&, const float*, float*, float*,
                       int64_t);
template void Momentum(const MomentumStep&, const double*, double*, double*,
                       int64_t);
template void Adam(const AdamStep&, const float*, float*, float*, float*,
                   int64_t);
template void Adam(const AdamStep&, const double*, double*, double*, double*,
                   int64_t);

}  // namespace paddle_ops::compute

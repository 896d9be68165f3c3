#ifndef PADDLE_OPS_OPERATORS_COMPUTE_OPTIMIZER_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_OPTIMIZER_H_

// Parameter updates in place, in float or double, on the calling thread.

#include <cstdint>

namespace paddle_ops::compute {

struct MomentumStep {
  double rate = 0;
  double mu = 0;
  double grad_scale = 1;
  double l2_decay = 0;
  bool nesterov = false;
};

struct AdamStep {
  double rate = 0;  // With the correction for bias, as is epsilon.
  double epsilon = 0;
  double beta1 = 0;
  double beta2 = 0;
  double kept = 1;  // What decay leaves of a parameter.
};

template <class T>
void Sgd(double rate, const T* grad, T* parameter, int64_t count);
template <class T>
void Momentum(const MomentumStep& step, const T* grad, T* parameter,
              T* velocity, int64_t count);
template <class T>
void Adam(const AdamStep& step, const T* grad, T* parameter, T* mean, T* square,
          int64_t count);

// These two clip gradients.
template <class T>
double SumOfSquares(const T* values, int64_t count);
template <class T>
void Scale(double factor, T* values, int64_t count);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_OPTIMIZER_H_

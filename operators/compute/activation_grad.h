#ifndef PADDLE_OPS_OPERATORS_COMPUTE_ACTIVATION_GRAD_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_ACTIVATION_GRAD_H_

#include <cstdint>

#include "paddle_ops/operators/compute/activation.h"

namespace paddle_ops::compute {

// in_grad = out_grad times the activation's slope, on the calling thread.
// `at` holds the activation's results for relu, hard sigmoid, sigmoid, tanh and
// exp, its arguments for the rest, and either for clip. `in_grad` may be either
// of the other arrays.
void ActivationGrad(const Activation& activation, const float* at,
                    const float* out_grad, float* in_grad, int64_t count);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_ACTIVATION_GRAD_H_

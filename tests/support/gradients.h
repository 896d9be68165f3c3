#ifndef PADDLE_OPS_TESTS_SUPPORT_GRADIENTS_H_
#define PADDLE_OPS_TESTS_SUPPORT_GRADIENTS_H_

#include <string>

#include "paddle_ops/framework/training.h"
#include "tests/support/support.h"

namespace paddle_ops {

// Of the sum of `loss`, through the passes, with every value fed.
std::vector<Tensor> GradientsOf(Program program, const ParameterMap& values,
                                const std::string& loss, const Strings& wrt,
                                const Options& options = {.threads = 1});

// Compares the gradients with central differences, optimised and in a scope
// that is used twice. The floats among `values` are float64.
void CheckGradients(const Program& program, const ParameterMap& values,
                    const std::string& loss, const Strings& wrt);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_SUPPORT_GRADIENTS_H_

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_LEVELS_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_GEMM_LEVELS_H_

#include <cstdint>

namespace paddle_ops::compute {

// Finds the int8 levels and the step whose products are `count` weights, to
// within float32's rounding. It returns false if there are none.
bool FindLevels(const float* weights, int64_t count, int8_t* levels,
                float& step);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_GEMM_LEVELS_H_

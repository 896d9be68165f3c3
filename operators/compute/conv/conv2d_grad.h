#ifndef PADDLE_OPS_OPERATORS_COMPUTE_CONV_CONV2D_GRAD_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_CONV_CONV2D_GRAD_H_

// The gradients of a float32 convolution of channels-last images. No extent is
// zero, and filters are [out, in / groups, height, width].

#include <cstdint>

#include "paddle_ops/operators/compute/conv/conv_shape.h"
#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops::compute {

// The same shape for the convolution that runs the other way.
ConvShape Reversed(ConvShape shape);

void Conv2dInputGrad(const ConvShape& shape, const float* filter,
                     const float* out_grad, float* in_grad, ThreadPool& pool);
// How it rounds depends on the size of the pool, and on nothing else.
void Conv2dFilterGrad(const ConvShape& shape, const float* in,
                      const float* out_grad, float* filter_grad,
                      ThreadPool& pool);

// For one input and one output channel in each group, and one image. Filters
// are [height, width, channels]. The second adds to `filter_grad`.
void DepthwiseInputGrad(const ConvShape& shape, const float* filter,
                        const float* out_grad, float* in_grad);
void DepthwiseFilterGrad(const ConvShape& shape, const float* in,
                         const float* out_grad, float* filter_grad);

// The filter's gradient where pixels are rows and the filter has one tap:
// out[left_width, right_width] is the sum of each row of `left`, as a column,
// times that row of `right`. It needs no copy of either whole matrix.
void SumOuterProducts(int64_t rows, const float* left, int64_t left_width,
                      const float* right, int64_t right_width, float* out,
                      ThreadPool& pool);
// The same for a depthwise filter, on the calling thread: out[width] is the sum
// of the rows' products, element by element.
void SumProducts(int64_t rows, int64_t width, const float* a, const float* b,
                 float* out);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_CONV_CONV2D_GRAD_H_

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_CONV_CONV_SHAPE_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_CONV_CONV_SHAPE_H_

#include <cstdint>

namespace paddle_ops::compute {

// One spatial axis of a convolution. Output i reads input
// i * stride - pad + tap * dilation; a transposed convolution swaps the two.
struct ConvAxis {
  int64_t span() const { return (kernel - 1) * dilation + 1; }
  // The inputs, padding included, that `outputs` neighbouring outputs read.
  int64_t Reach(int64_t outputs) const {
    return (outputs - 1) * stride + span();
  }
  bool IsPadded() const { return pad > 0 || Reach(out) > in; }

  int64_t in = 1;
  int64_t out = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad = 0;  // Before the first input.
};

struct ConvShape {
  int64_t in_pixels() const { return depth.in * height.in * width.in; }
  int64_t out_pixels() const { return depth.out * height.out * width.out; }
  int64_t taps() const { return depth.kernel * height.kernel * width.kernel; }
  bool IsDepthwise() const {
    return groups == in_channels && groups == out_channels;
  }

  int64_t batch = 1;
  int64_t in_channels = 1;
  int64_t out_channels = 1;
  int64_t groups = 1;
  ConvAxis depth;
  ConvAxis height;
  ConvAxis width;
};

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_CONV_CONV_SHAPE_H_

// The traits by which passes know the built-in kernels; see
// framework/op/traits.h. compute::Activation is one too: the operator applies
// that function to each float32 element.

#ifndef PADDLE_OPS_OPERATORS_TRAITS_H_
#define PADDLE_OPS_OPERATORS_TRAITS_H_

#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/elementwise/activation.h"
#include "paddle_ops/operators/compute/elementwise/binary.h"
#include "paddle_ops/operators/compute/elementwise/requantize.h"
#include "paddle_ops/operators/nn/conv_geometry.h"

namespace paddle_ops::traits {

// It combines its two inputs, which broadcast as `axis` says.
struct Arithmetic {
  compute::BinaryKind kind = compute::BinaryKind::kAdd;
  int axis = -1;
};

// It gives (x - mean) / sqrt(variance + epsilon) * scale + bias for each
// channel of its first input. The other inputs may be absent.
struct ChannelAffine {
  bool channels_last = false;
  Input scale;
  Input bias;
  Input mean;
  Input variance;
  float epsilon = 0;
};

// It convolves two axes, and has the slots and attributes of conv2d.
struct Convolution {
  ConvGeometry geometry;
  Input filter;
};

// It convolves its first input, and adds a bias and perhaps more.
struct FusedConvolution {
  ConvGeometry geometry;
  Input filter;
  Input residual;
  compute::Activation activation;
};

// It multiplies its first input by the matrix `weight`.
struct Linear {
  Input weight;
  bool transposes_weight = false;
  // How many of the input's dims count its rows; -1 is all but the last.
  int row_dims = -1;
};

// It multiplies its first input by `weight`, and adds a bias and perhaps more.
struct FusedProduct {
  Input weight;
  bool transposes_weight = false;
  compute::Activation activation;
};

// It gives alpha times the product of its two inputs, whose batch dims
// broadcast.
struct BatchedProduct {
  bool transposes_left = false;
  bool transposes_right = false;
  float alpha = 1;
};

// It gives the softmax of its input.
struct SoftmaxAlong {
  int axis = -1;
};

// It is layer_norm, with that operator's slots and attributes.
struct LayerNormalization {
  Input scale;
  Input bias;
};

// It rounds its first input times top / scale to the levels from `bottom` to
// `top`. Without the input `scale`, it measures the scales.
struct Quantization {
  Input scale;
  Output measured_scales;
  float bottom = -127;
  float top = 127;
  bool halves_to_even = false;
  bool scales_back = false;
};

// It multiplies its first input by scales * second_scale / range. The scales
// run along `axis`; for -1 there is one. Either input may be absent.
struct Dequantization {
  Input scales;
  Input second_scale;
  int axis = -1;
  float range = 1;
};

// It applies the stages to its first input.
struct Requantization {
  std::vector<compute::RequantizeStage> stages;
  Input addend;
  bool gives_levels = false;
};

// Each element of its result is a maximum or a mean of some of its input's.
struct Pooling {
  // It has the slots and attributes of pool2d, its image is NHWC, and no window
  // is empty.
  bool suits_levels = false;
};

// Its result is the elements of all its inputs.
struct Joining {};

// It gives the mean of each channel of an image, and keeps its rank.
struct ImageMean {
  bool channels_last = false;
};

}  // namespace paddle_ops::traits

#endif  // PADDLE_OPS_OPERATORS_TRAITS_H_

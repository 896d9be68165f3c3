#include "paddle_ops/operators/nn/conv_geometry.h"

#include <cstdint>
#include <utility>

namespace paddle_ops {
namespace {

// The last `rank` of depth, height and width.
template <class ConvShape>
auto& AxisOf(ConvShape& shape, int axis, int rank) {
  return axis == rank - 1   ? shape.width
         : axis == rank - 2 ? shape.height
                            : shape.depth;
}

}  // namespace

void ConvGeometry::Describe(Schema& s) {
  s.Attr("strides", strides);
  s.Attr("dilations", dilations);
  padding.Describe(s);
  s.Attr("groups", groups);
  layout.Describe(s);
  if (!transposed) return;
  s.Attr("output_size", output_size);
  s.Attr("output_padding", output_padding);
}

compute::ConvShape ConvGeometry::FromFilter(const Shape& filter) const {
  Require(filter.rank() == rank + 2 && filter.NumElements() > 0,
          "the filter must have rank ", rank + 2, " and not be empty");
  Require(groups > 0 && filter[0] % groups == 0, groups,
          " groups do not divide the filter's ", filter[0], " channels");
  compute::ConvShape shape{1, filter[1] * groups, filter[0], groups};
  if (transposed) std::swap(shape.in_channels, shape.out_channels);
  for (int i = 0; i < rank; ++i) {
    compute::ConvAxis& axis = AxisOf(shape, i, rank);
    axis.kernel = AxisValue({filter[2 + i]}, i, rank, 1, "the kernel size");
    axis.stride = AxisValue(strides, i, rank, 1, "strides");
    axis.dilation = padding.algorithm == Padding::Algorithm::kSame
                        ? 1
                        : AxisValue(dilations, i, rank, 1, "dilations");
  }
  return shape;
}

compute::ConvShape ConvGeometry::Resolve(const Shape& input,
                                         const Shape& filter) const {
  compute::ConvShape shape = FromFilter(filter);
  Require(input.rank() == rank + 2, "the input must have rank ", rank + 2,
          ", not ", input.rank());
  const int64_t channels = input[layout.channel_axis(input.rank())];
  Require(channels == shape.in_channels, "the input has ", channels,
          " channels, but the filter takes ", shape.in_channels);
  shape.batch = input[0];
  for (int i = 0; i < rank; ++i) {
    compute::ConvAxis& axis = AxisOf(shape, i, rank);
    axis.in = input[layout.first_spatial_axis() + i];
    const auto [before, after] =
        padding.Resolve(i, rank, axis.in, axis.kernel, axis.stride);
    axis.pad = before;
    // The division truncates, so a window may hang over the end by less than a
    // stride.
    axis.out = transposed
                   ? CheckedMul(axis.in - 1, axis.stride) + axis.span() -
                         before - after
                   : (axis.in + before + after - axis.span()) / axis.stride + 1;
    if (!output_size.empty()) {
      Require(std::ssize(output_size) == rank && output_size[i] >= axis.out &&
                  output_size[i] < axis.out + axis.stride,
              "output_size ", output_size, " must be from ", axis.out, " to ",
              axis.out + axis.stride - 1, " on axis ", i);
      axis.out = output_size[i];
    } else {
      axis.out += AxisValue(output_padding, i, rank, 0, "output_padding");
    }
    Require(axis.in > 0 && axis.out > 0, "an extent of ", axis.in,
            " is too small for a kernel of ", axis.span());
  }
  return shape;
}

Shape ConvGeometry::OutputShape(const compute::ConvShape& shape,
                                bool channels_last) const {
  Shape result{shape.batch};
  for (int i = 0; i < rank; ++i) result.push_back(AxisOf(shape, i, rank).out);
  result.Insert(channels_last ? rank + 1 : 1, shape.out_channels);
  return result;
}

double ConvGeometry::Flops(const compute::ConvShape& shape) const {
  const int64_t weights =
      shape.in_channels / shape.groups * shape.out_channels * shape.taps();
  return 2 *
         static_cast<double>(shape.batch * (transposed ? shape.in_pixels()
                                                       : shape.out_pixels())) *
         static_cast<double>(weights);
}

}  // namespace paddle_ops

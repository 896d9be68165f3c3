#ifndef PADDLE_OPS_OPERATORS_DETECTION_DEFORMABLE_CONV_OP_H_
#define PADDLE_OPS_OPERATORS_DETECTION_DEFORMABLE_CONV_OP_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/conv/conv_shape.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/operators/detection/bilinear.h"
#include "paddle_ops/operators/nn/conv_geometry.h"

namespace paddle_ops {

struct DeformableConv {
  Input input;
  Input offset;
  Input mask;
  Input filter;
  Output output;
  ConvGeometry geometry;
  int deformable_groups = 1;

  void Describe(Schema& s) {
    s.In("Input", input);
    s.In("Offset", offset);
    s.In("Mask", mask).Optional();
    s.In("Filter", filter);
    s.Out("Output", output);
    s.Attr("strides", geometry.strides);
    s.Attr("paddings", geometry.padding.values);
    s.Attr("dilations", geometry.dilations);
    s.Attr("groups", geometry.groups);
    s.Attr("deformable_groups", deformable_groups);
  }
  compute::ConvShape Infer(InferContext& c) const {
    const compute::ConvShape shape =
        geometry.Resolve(c[input].shape(), c[filter].shape());
    Require(deformable_groups > 0 && shape.in_channels % deformable_groups == 0,
            "deformable_groups must divide the channels");
    const auto per_tap = [&](int64_t values) {
      return Shape{shape.batch, values * deformable_groups * shape.taps(),
                   shape.height.out, shape.width.out};
    };
    Require(c[offset].shape() == per_tap(2) &&
                (!mask || c[mask].shape() == per_tap(1)),
            "Offset must have shape ", per_tap(2), " and Mask ", per_tap(1));
    c.Set(output, c[input].dtype(), geometry.OutputShape(shape, false));
    c.SetFlops(geometry.Flops(shape));
    return shape;
  }
  template <class T>
  void Run(KernelContext& c, const compute::ConvShape& shape) const {
    const compute::ConvAxis& y = shape.height;
    const compute::ConvAxis& x = shape.width;
    const int64_t pixels = shape.out_pixels();
    const int64_t channels = shape.in_channels / deformable_groups;
    const compute::MatMulSize size{
        shape.out_channels / shape.groups,
        shape.in_channels / shape.groups * shape.taps(), pixels};
    T* columns =
        c.Scratch<T>(CheckedMul(shape.in_channels * shape.taps(), pixels));
    for (int64_t image = 0; image < shape.batch; ++image) {
      c.pool().ParallelFor(
          deformable_groups * shape.taps(), [&](int64_t task, int /*worker*/) {
            const int64_t tap = task % shape.taps();
            const int64_t field =
                (image * deformable_groups * shape.taps() + task) * pixels;
            const T* moves = c.Read<T>(offset) + 2 * field;
            const T* in = c.Read<T>(input) +
                          image * shape.in_channels * shape.in_pixels();
            // A block's samples serve every channel, whose plane is then read
            // nearly in order.
            constexpr int64_t kBlock = 128;
            std::vector<Bilinear<T>> samples;
            for (int64_t first = 0; first < pixels; first += kBlock) {
              samples.clear();
              for (int64_t i = first; i < std::min(first + kBlock, pixels);
                   ++i) {
                const int64_t row =
                    i / x.out * y.stride - y.pad + tap / x.kernel * y.dilation;
                const int64_t column =
                    i % x.out * x.stride - x.pad + tap % x.kernel * x.dilation;
                samples.emplace_back(static_cast<T>(row) + moves[i],
                                     static_cast<T>(column) + moves[pixels + i],
                                     y.in, x.in,
                                     mask ? c.Read<T>(mask)[field + i] : 1);
              }
              for (int64_t k = task / shape.taps() * channels,
                           end = k + channels;
                   k < end; ++k) {
                const T* plane = in + k * shape.in_pixels();
                std::ranges::transform(
                    samples,
                    columns + (k * shape.taps() + tap) * pixels + first,
                    [plane](const Bilinear<T>& sample) {
                      return sample(plane);
                    });
              }
            }
          });
      for (int64_t group = 0; group < shape.groups; ++group) {
        compute::MatMul(size,
                        c.Read<T>(filter) + group * size.rows * size.depth,
                        columns + group * size.depth * pixels,
                        c.Write<T>(output) +
                            (image * shape.groups + group) * size.rows * pixels,
                        c.pool());
      }
    }
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_DETECTION_DEFORMABLE_CONV_OP_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/conv_shape.h"
#include "paddle_ops/operators/nn/window.h"

namespace paddle_ops {
namespace {

struct Fold {
  // As in unfold: `in` is the picture's extent, and `out` counts the windows.
  using Axes = std::array<compute::ConvAxis, 2>;

  Input x;
  Output y;
  Ints output_sizes;
  Ints kernel_sizes;
  Ints strides;
  Ints paddings;
  Ints dilations;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Y", y);
    s.Attr("output_sizes", output_sizes).Required();
    s.Attr("kernel_sizes", kernel_sizes).Required();
    s.Attr("strides", strides);
    s.Attr("paddings", paddings);
    s.Attr("dilations", dilations);
  }

  Axes Infer(InferContext& c) const {
    c.RequireRank(x, 3, "X");
    Axes axes;
    for (int i = 0; i < 2; ++i) {
      compute::ConvAxis& a = axes[i];
      a = {AxisValue(output_sizes, i, 2, 1, "output_sizes"),
           0,
           AxisValue(kernel_sizes, i, 2, 1, "kernel_sizes"),
           AxisValue(strides, i, 2, 1, "strides"),
           AxisValue(dilations, i, 2, 1, "dilations"),
           AxisValue(paddings, i, 4, 0, "paddings")};
      a.out = (a.in + a.pad + AxisValue(paddings, 2 + i, 4, 0, "paddings") -
               a.span()) /
                  a.stride +
              1;
      Require(a.out > 0, "an extent of ", a.in,
              " is too small for a kernel of ", a.span());
    }
    const auto& [h, w] = axes;
    const int64_t taps = h.kernel * w.kernel;
    Require(c[x].dim(1) % taps == 0 && c[x].dim(2) == h.out * w.out,
            "X must have shape [N, C * ", taps, ", ", h.out * w.out, "], not ",
            c[x].shape());
    c.Set(y, c[x].dtype(), {c[x].dim(0), c[x].dim(1) / taps, h.in, w.in});
    return axes;
  }

  template <class T>
  void Run(KernelContext& c, const Axes& axes) const {
    const auto& [h, w] = axes;
    const T* from = c.Read<T>(x);
    std::fill_n(c.Write<T>(y), c[y].numel(), T{0});
    for (int64_t tap = 0; tap < c[x].dim(0) * c[x].dim(1); ++tap) {
      T* plane = c.Write<T>(y) + tap / w.kernel / h.kernel * h.in * w.in;
      for (int64_t i = 0; i < h.out; ++i, from += w.out) {
        const int64_t row =
            i * h.stride - h.pad + tap / w.kernel % h.kernel * h.dilation;
        if (row < 0 || row >= h.in) continue;
        int64_t column = tap % w.kernel * w.dilation - w.pad;
        for (int64_t j = 0; j < w.out; ++j, column += w.stride) {
          if (column >= 0 && column < w.in)
            plane[row * w.in + column] += from[j];
        }
      }
    }
  }
};

}  // namespace

void RegisterFold(OpRegistry& r) {
  r.Add(OpDef<Fold>("fold",
                    "Adds each column into its window. paddings are top, left, "
                    "bottom, right.")
            .Kernels(kFloats));
}

}  // namespace paddle_ops

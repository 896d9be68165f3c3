#include <array>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/conv_shape.h"
#include "paddle_ops/operators/nn/window.h"

namespace paddle_ops {
namespace {

struct Unfold {
  using Axes = std::array<compute::ConvAxis, 2>;

  Input x;
  Output y;
  Ints kernel_sizes;
  Ints strides;
  Ints paddings;
  Ints dilations;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Y", y);
    s.Attr("kernel_sizes", kernel_sizes).Required();
    s.Attr("strides", strides);
    s.Attr("paddings", paddings);
    s.Attr("dilations", dilations);
  }

  Axes Infer(InferContext& c) const {
    c.RequireRank(x, 4, "X");
    Axes axes;
    for (int i = 0; i < 2; ++i) {
      compute::ConvAxis& a = axes[i];
      a = {c[x].dim(2 + i),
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
    c.Set(
        y, c[x].dtype(),
        {c[x].dim(0), CheckedMul(c[x].dim(1), axes[0].kernel * axes[1].kernel),
         CheckedMul(axes[0].out, axes[1].out)});
    return axes;
  }

  template <class T>
  void Run(KernelContext& c, const Axes& axes) const {
    const auto& [h, w] = axes;
    T* to = c.Write<T>(y);
    for (int64_t tap = 0; tap < c[y].dim(0) * c[y].dim(1); ++tap) {
      const T* plane = c.Read<T>(x) + tap / w.kernel / h.kernel * h.in * w.in;
      for (int64_t i = 0; i < h.out; ++i) {
        const int64_t row =
            i * h.stride - h.pad + tap / w.kernel % h.kernel * h.dilation;
        int64_t column = tap % w.kernel * w.dilation - w.pad;
        for (int64_t j = 0; j < w.out; ++j, column += w.stride) {
          *to++ = row >= 0 && row < h.in && column >= 0 && column < w.in
                      ? plane[row * w.in + column]
                      : 0;
        }
      }
    }
  }
};

}  // namespace

void RegisterUnfold(OpRegistry& r) {
  r.Add(OpDef<Unfold>(
            "unfold",
            "Each window as a column. paddings are top, left, bottom, right.")
            .Kernels(kFloats));
}

}  // namespace paddle_ops

#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/nn/column_windows.h"
#include "paddle_ops/operators/nn/window.h"

namespace paddle_ops {
namespace {

struct Fold : Windows {
  Ints output_sizes;

  void Describe(Schema& s) {
    Windows::Describe(s);
    s.Attr("output_sizes", output_sizes).Required();
  }

  Axes Infer(InferContext& c) const {
    c.RequireRank(x, 3, "X");
    const Axes axes = Over(AxisValue(output_sizes, 0, 2, 1, "output_sizes"),
                           AxisValue(output_sizes, 1, 2, 1, "output_sizes"));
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
    const T* from = c.Read<T>(x);
    T* to = c.Write<T>(y);
    std::fill_n(to, c[y].numel(), T{0});
    ForEachCell(c[x].shape(), axes, [&](int64_t at) {
      if (at >= 0) to[at] += *from;
      ++from;
    });
  }
};

}  // namespace

void RegisterFold(OpRegistry& r) {
  r.Add(OpDef<Fold>("fold",
                    "Adds each column into its window. paddings are top, left, "
                    "bottom, right.")
            .Kernels(kFloats)
            .Kernels(kComplexes));

  r.Add(PirForm{.name = "fold", .results = {"Y"}});
}

}  // namespace paddle_ops

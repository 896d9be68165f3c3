#include <algorithm>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/nn/window.h"

namespace paddle_ops {
namespace {

struct LocalResponseNorm {
  Input x;
  Output out;
  int n = 5;
  float k = 2;
  float alpha = 1e-4F;
  float beta = 0.75F;
  DataLayout layout;

  void Describe(Schema& s) {
    s.In("X", x).Image().PerSample();
    s.Out("Out", out).Image();
    s.Attr("n", n);
    s.Attr("k", k);
    s.Attr("alpha", alpha);
    s.Attr("beta", beta);
    layout.Describe(s);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    c.RequireRank(x, 4, "X");
    Require(n > 0 && n % 2 == 1, "n must be positive and odd");
    c.Set(out, c[x]);
    return SplitAtAxis(c[x].shape(), layout.channel_axis(4));
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    StopPoller poller;
    ForEachAlongAxis(split, [&](int64_t first, int64_t /*run*/) {
      const T* in = c.Read<T>(x) + first;
      T* to = c.Write<T>(out) + first;
      for (int64_t i = 0; i < split.extent; ++i) {
        poller.Count(n);
        T squares = 0;
        for (int64_t j = std::max<int64_t>(i - n / 2, 0);
             j < std::min(i + n / 2 + 1, split.extent); ++j)
          squares += in[j * split.inner] * in[j * split.inner];
        to[i * split.inner] =
            in[i * split.inner] * std::pow(k + alpha * squares, -beta);
      }
    });
  }
};

}  // namespace

void RegisterLrn(OpRegistry& r) {
  r.Add(
      OpDef<LocalResponseNorm>("lrn",
                               "X over (k + alpha times the sum of squares of "
                               "n neighbouring channels) to the power beta.")
          .Kernels(kOnlyFloat));

  r.Add(PirForm{.name = "lrn", .results = {"Out", ""}});
}

}  // namespace paddle_ops

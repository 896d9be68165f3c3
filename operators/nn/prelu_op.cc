#include <algorithm>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/nn/window.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct PRelu {
  enum class Mode { kAll, kChannel, kElement };

  Input x;
  Input alpha;
  Output out;
  Mode mode = Mode::kAll;
  DataLayout layout;

  void Describe(Schema& s) {
    s.In("X", x).Image(mode != Mode::kElement).PerSample();
    s.In("Alpha", alpha);
    s.Out("Out", out).Image(mode != Mode::kElement).MayReuse(x);
    s.Choice("mode", mode, {"all", "channel", "element"});
    layout.Describe(s);
  }
  compute::StridedLoop<2> Infer(InferContext& c) const {
    Shape shape = c[x].shape();
    for (int i = 0; i < shape.rank(); ++i) {
      if (i == 0 || mode == Mode::kAll ||
          (mode == Mode::kChannel && i != layout.channel_axis(shape.rank())))
        shape[i] = 1;
    }
    Require(c[alpha].numel() == shape.NumElements(), "Alpha must have ",
            shape.NumElements(), " values");
    c.Set(out, c[x]);
    return BroadcastLoop(c[x].shape(), shape);
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<2>& walk) const {
    walk.ParallelForEach(c.pool(), [in = c.Read<T>(x),
                                    slopes = c.Read<T>(alpha),
                                    result = c.Write<T>(out)](const auto& at) {
      result[at[0]] =
          std::max<T>(in[at[0]], 0) + std::min<T>(in[at[0]], 0) * slopes[at[1]];
    });
  }
};

struct PReluGrad : GradOf<PRelu> {
  Output alpha_grad;

  void Describe(Schema& s) {
    GradOf::Describe(s).Optional();
    s.Out("Alpha@GRAD", alpha_grad).Optional();
  }
  compute::StridedLoop<2> Infer(InferContext& c) const {
    c.Set(alpha_grad, c[alpha]);
    return GradOf::Infer(c);
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<2>& walk) const {
    walk.ForEach(0, walk.size(),
                 [in = c.Read<T>(x), slopes = c.Read<T>(alpha),
                  from = c.Read<T>(out_grad), by_x = c.Write<T>(x_grad),
                  by_alpha = Zeroed<T>(c, alpha_grad)](const auto& at) {
                   if (by_x != nullptr)
                     by_x[at[0]] =
                         from[at[0]] * (in[at[0]] > 0 ? 1 : slopes[at[1]]);
                   if (by_alpha != nullptr)
                     by_alpha[at[1]] += from[at[0]] * std::min<T>(in[at[0]], 0);
                 });
  }
};

}  // namespace

void RegisterPrelu(OpRegistry& r) {
  AddWithGradient(r,
                  OpDef<PRelu>("prelu",
                               "x < 0 ? Alpha x : x, with one slope, or one "
                               "for each channel or element.")
                      .Kernels(kFloats)
                      .InCudaModule(kDeviceFloats)
                      .Trait(kKeepsRange),
                  PReluGrad());

  r.Add(PirForm{.name = "prelu", .operands = {"X", "Alpha"}});
}

}  // namespace paddle_ops

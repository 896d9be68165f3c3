#include "paddle_ops/operators/tensor/pad_ops.h"

#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/tensor/axis_maps.h"

namespace paddle_ops {
namespace {

struct PadGrad : GradOf<Pad> {
  using GradOf::GradOf;

  template <class T>
  void Run(KernelContext& c, const AxisMaps& maps) const {
    AddBack(maps, c[x].shape(), 0, Zeroed<T>(c, x_grad), c.Read<T>(out_grad));
  }
};

// The gradient of constant padding is the opposite padding.
struct Unpad : Pad {
  void Describe(Schema& s) {
    s.In("Out@GRAD", x);
    s.Unused({"X"});
    s.Out("X@GRAD", out);
    s.Attr("paddings", paddings).From({"Paddings"});
  }
  AxisMaps Infer(InferContext& c) const {
    Pad opposite = *this;
    for (int64_t& padding : opposite.paddings)
      padding = CheckedMul(padding, -1);
    return opposite.Infer(c);
  }
};

}  // namespace

void RegisterPad(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<Pad>("pad", "Pads each axis, before and after, with a constant.")
          .Kernels(kEveryType)
          .Kernels(kComplexes)
          .InCudaModule(kStoredTypes),
      Unpad());
  AddWithGradient(r,
                  OpDef<Pad>("pad2d", "Pads the top, bottom, left and right.",
                             {.spatial_rank = 2})
                      .Kernels(kEveryType)
                      .Kernels(kComplexes)
                      .InCudaModule(kStoredTypes)
                      .Trait([](const Pad& op) {
                        return When(std::abs(op.value.To<double>()) <= 1,
                                    traits::KeepsRange());
                      }),
                  PadGrad(Pad{.spatial_rank = 2}));
  AddWithGradient(
      r,
      OpDef<Pad>("pad3d", "Pads the left, right, top, bottom, front and back.",
                 {.spatial_rank = 3})
          .Kernels(kEveryType)
          .Kernels(kComplexes)
          .InCudaModule(kStoredTypes),
      PadGrad(Pad{.spatial_rank = 3}));

  r.Add(PirForm{.name = "pad", .operands = {"X", "pad_value"}});
  r.Add(PirForm{.name = "pad3d",
                .operands = {"X", "paddings"},
                .renamed = {{"pad_value", "value"}}});
}

}  // namespace paddle_ops

#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"

namespace paddle_ops {
namespace {

struct UnitNorm {
  Input x;
  Output out;
  Output norm;
  int axis = 1;
  double epsilon = 1e-10;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out).MayReuse(x);
    s.Out("Norm", norm).Optional();
    s.Attr("axis", axis).Required();
    s.Attr("epsilon", epsilon);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    c.Set(out, c[x]);
    c.Set(norm, c[x].dtype(),
          ReducedAlong(c[x].shape(), axis, /*keepdim=*/true, /*scalar=*/false));
    return SplitAtAxis(c[x].shape(), axis);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const T* in = c.Read<T>(x);
    T* to = c.Write<T>(out);
    ForEachAlongAxis(split, [&](int64_t first, int64_t run) {
      const int64_t end = first + split.extent * split.inner;
      double squares = epsilon;
      for (int64_t i = first; i < end; i += split.inner)
        squares += static_cast<double>(in[i]) * in[i];
      const auto length = static_cast<T>(std::sqrt(squares));
      for (int64_t i = first; i < end; i += split.inner) to[i] = in[i] / length;
      if (norm) c.Write<T>(norm)[run] = length;
    });
  }
};

}  // namespace

void RegisterNorm(OpRegistry& r) {
  r.Add(OpDef<UnitNorm>(
            "norm", "X over sqrt(epsilon + its sum of squares along an axis).")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "norm", .results = {"Out", "Norm"}});
}

}  // namespace paddle_ops

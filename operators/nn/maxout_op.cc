#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

struct Maxout {
  Input x;
  Output out;
  int groups = 1;
  int axis = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("groups", groups);
    s.Attr("axis", axis);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    Shape shape = c[x].shape();
    const int along = NormalizeAxis(axis, shape.rank());
    Require(groups > 0 && shape[along] % groups == 0, "groups must divide the ",
            shape[along], " channels");
    shape[along] /= groups;
    c.Set(out, c[x].dtype(), shape, x);
    return {shape.Product(0, along + 1), groups,
            shape.Product(along + 1, shape.rank())};
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const T* in = c.Read<T>(x);
    T* to = c.Write<T>(out);
    ForEachAlongAxis(split, [&](int64_t first, int64_t run) {
      to[run] = in[first];
      for (int64_t i = 1; i < groups; ++i)
        to[run] = Maximum(to[run], in[first + i * split.inner]);
    });
  }
};

}  // namespace

void RegisterMaxout(OpRegistry& r) {
  r.Add(OpDef<Maxout>("maxout", "The maximum of each run of `groups` channels.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "maxout"});
}

}  // namespace paddle_ops

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct MakeComplex : PairMap<MakeComplex> {
  compute::StridedLoop<3> Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    const Shape shape = BroadcastShapes(c[x].shape(), c[y].shape());
    c.Set(out, ComplexOf(c[x].dtype()), shape, x);
    return BroadcastLoop(shape, c[x].shape(), c[y].shape());
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<3>& walk) const {
    const T* reals = c.Read<T>(x);
    const T* imaginaries = c.Read<T>(y);
    auto* to = c.Write<std::complex<T>>(out);
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      to[at[0]] = {reals[at[1]], imaginaries[at[2]]};
    });
  }
};

}  // namespace

void RegisterComplex(OpRegistry& r) {
  r.Add(OpDef<MakeComplex>("complex", "X + i Y.").Kernels(kFloats));

  r.Add(PirForm{.name = "complex", .operands = {"X", "Y"}});
}

}  // namespace paddle_ops

#include <cmath>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct Dist {
  Input x;
  Input y;
  Output out;
  double p = 2;
  bool scalar = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.Out("Out", out);
    s.Attr("p", p);
  }
  void Bind(BindContext& c) { scalar = c.DeclaresScalar("Out"); }
  compute::StridedLoop<3> Infer(InferContext& c) const {
    c.Set(out, c[x].dtype(), scalar ? Shape() : Shape{1});
    const Shape shape = BroadcastShapes(c[x].shape(), c[y].shape());
    RequireMemory(shape.NumElements(), 1);
    return BroadcastLoop(shape, c[x].shape(), c[y].shape());
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<3>& walk) const {
    const T* a = c.Read<T>(x);
    const T* b = c.Read<T>(y);
    double total = std::isinf(p) && p < 0 ? -p : 0;
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      const double gap = std::abs(a[at[1]] - b[at[2]]);
      if (std::isinf(p)) {
        total = p > 0 ? Maximum(gap, total) : Minimum(gap, total);
      } else {
        total += p == 0 ? static_cast<double>(gap != 0) : Power(gap, p);
      }
    });
    *c.Write<T>(out) = static_cast<T>(
        p == 0 || std::isinf(p) ? total : std::pow(total, 1 / p));
  }
};

}  // namespace

void RegisterDist(OpRegistry& r) {
  r.Add(OpDef<Dist>("dist", "The p-norm of X - Y.").Kernels(kFloats));

  r.Add(PirForm{.name = "dist", .operands = {"X", "Y"}});
}

}  // namespace paddle_ops

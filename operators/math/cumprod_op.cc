#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

struct Cumprod {
  Input x;
  Output out;
  int axis = 0;
  bool exclusive = false;
  bool reverse = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out).MayReuse(x);
    s.Attr("dim", axis).Required();
    s.Attr("exclusive", exclusive);
    s.Attr("reverse", reverse);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    c.Set(out, c[x]);
    return SplitAtAxis(c[x].shape(), axis);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const T* in = c.Read<T>(x);
    T* to = c.Write<T>(out);
    ForEachAlongAxis(split, [&](int64_t first, int64_t /*index*/) {
      T product = 1;
      for (int64_t i = 0; i < split.extent; ++i) {
        const int64_t at =
            first + (reverse ? split.extent - 1 - i : i) * split.inner;
        const T next = Multiply(product, in[at]);
        to[at] = exclusive ? product : next;
        product = next;
      }
    });
  }
};

}  // namespace

void RegisterCumprod(OpRegistry& r) {
  r.Add(OpDef<Cumprod>("cumprod", "Running products along an axis.")
            .Kernels(kNumbers)
            .Kernels(kComplexes));

  r.Add(PirForm{.name = "cumprod"});
}

}  // namespace paddle_ops

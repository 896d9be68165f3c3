#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/creation.h"

namespace paddle_ops {
namespace {

struct Range {
  Input start;
  Input end;
  Input step;
  Output out;
  DType dtype = DType::kUndefined;
  bool includes_end = false;

  void Describe(Schema& s) {
    s.In("Start", start);
    s.In("End", end);
    s.In("Step", step);
    s.Out("Out", out).Dynamic();
    s.Attr("dtype", dtype);
    s.Attr("includes_end", includes_end);
  }
  void Infer(InferContext& c) const { c.SelectKernel(dtype); }
  template <class T>
  void Run(KernelContext& c) const {
    const T first = ScalarOf<T>(c, start);
    const T stride = ScalarOf<T>(c, step);
    Require(stride != 0, "the step must not be 0");
    // Floats subtract and divide in their own precision, which decides the
    // count.
    using Real = std::conditional_t<kIsFloat<T>, T, long double>;
    const Real steps =
        ((static_cast<Real>(ScalarOf<T>(c, end)) - static_cast<Real>(first)) /
         static_cast<Real>(stride));
    const Real count = includes_end ? std::floor(steps) + 1 : std::ceil(steps);
    Require(count <= static_cast<Real>(Shape::kMaxElements),
            "the range is too long");
    c.Resize(out,
             {kDTypeOf<T>, {static_cast<int64_t>(std::max<Real>(count, 0))}});
    T* values = c.Write<T>(out);
    for (int64_t i = 0; i < c[out].numel(); ++i)
      values[i] = i == 0 ? first : values[i - 1] + stride;
  }
};

}  // namespace

void RegisterRange(OpRegistry& r) {
  r.Add(
      OpDef<Range>("range", "Start, Start + Step, ... before End, or up to it.")
          .Kernels(kNumbers));

  r.Add(PirForm{.name = "range_v2",
                .type = "range",
                .operands = {"Start", "End", "Step"},
                .implied = {{"includes_end", 1}}});
  r.Add(PirForm{
      .name = "arange", .type = "range", .operands = {"Start", "End", "Step"}});
}

}  // namespace paddle_ops

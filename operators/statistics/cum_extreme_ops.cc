#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"

namespace paddle_ops {
namespace {

struct CumExtreme {
  bool is_max = true;
  Input x;
  Output out;
  Output indices;
  int axis = -1;
  DType dtype = DType::kInt64;

  void Describe(Schema& s) {
    s.In("x", x);
    s.Out("out", out);
    s.Out("indices", indices);
    s.Attr("axis", axis);
    s.Attr("dtype", dtype);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    Require(dtype == DType::kInt32 || dtype == DType::kInt64,
            "dtype must be int32 or int64");
    c.Set(out, c[x]);
    c.Set(indices, dtype, c[x].shape());
    return SplitAtAxis(c[x].shape(), axis);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const T* in = c.Read<T>(x);
    T* to = c.Write<T>(out);
    ForEachAlongAxis(split, [&](int64_t first, int64_t /*run*/) {
      int64_t best = 0;
      for (int64_t i = 0, at = first; i < split.extent;
           ++i, at += split.inner) {
        const T leader = in[first + best * split.inner];
        if (std::isnan(in[at]) ||
            (is_max ? in[at] >= leader : in[at] <= leader))
          best = i;
        to[at] = in[first + best * split.inner];
        if (dtype == DType::kInt32) {
          c.Write<int32_t>(indices)[at] = static_cast<int32_t>(best);
        } else {
          c.Write<int64_t>(indices)[at] = best;
        }
      }
    });
  }
};

}  // namespace

void RegisterCumExtreme(OpRegistry& r) {
  r.Add(OpDef<CumExtreme>("cummax",
                          "Running maxima along an axis, and the last index of "
                          "each. A NaN stays.")
            .Kernels(kNumbers)
            .Gradient(ByGradOperator));
  r.Add(OpDef<CumExtreme>("cummin", "The same for minima.", {.is_max = false})
            .Kernels(kNumbers)
            .Gradient(ByGradOperator));

  for (const char* name : {"cummax", "cummin"})
    r.Add(PirForm{
        .name = name, .operands = {"x"}, .results = {"out", "indices"}});
}

}  // namespace paddle_ops

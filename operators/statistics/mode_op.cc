#include <algorithm>
#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

struct Mode {
  Input x;
  Output out;
  Output indices;
  int axis = -1;
  bool keepdim = false;
  bool scalar = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Out("Indices", indices);
    s.Attr("axis", axis);
    s.Attr("keepdim", keepdim);
  }
  void Bind(BindContext& c) { scalar = c.DeclaresScalar("Out"); }
  compute::AxisSplit Infer(InferContext& c) const {
    const compute::AxisSplit split = SplitAtAxis(c[x].shape(), axis);
    Require(split.extent > 0, "an empty axis has no mode");
    const Shape shape = ReducedAlong(c[x].shape(), axis, keepdim, scalar);
    c.Set(out, c[x].dtype(), shape);
    c.Set(indices, DType::kInt64, shape);
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    CountedVector<std::pair<T, int64_t>> sorted(split.extent);
    ForEachAlongAxis(split, [&](int64_t first, int64_t run) {
      const T* in = c.Read<T>(x) + first;
      for (int64_t i = 0; i < split.extent; ++i)
        sorted[i] = {in[i * split.inner], i};
      std::ranges::stable_sort(sorted, Less<T>, &std::pair<T, int64_t>::first);
      int64_t best = 0;
      for (int64_t i = 0, start = 0, most = 0; i < split.extent; ++i) {
        if (sorted[i].first != sorted[start].first) start = i;
        if (i - start < most) continue;
        most = i - start + 1;
        best = i;
      }
      c.Write<T>(out)[run] = sorted[best].first;
      c.Write<int64_t>(indices)[run] = sorted[best].second;
    });
  }
};

}  // namespace

void RegisterMode(OpRegistry& r) {
  r.Add(OpDef<Mode>("mode",
                    "The smallest of the most frequent values along an axis, "
                    "and its last index.")
            .Kernels(kNumbers)
            .Gradient(ByGradOperator));

  r.Add(PirForm{.name = "mode", .results = {"Out", "Indices"}});
}

}  // namespace paddle_ops

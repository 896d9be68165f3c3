#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct UniqueConsecutive {
  Input x;
  Output out;
  Output inverse;
  Output counts;
  Ints axis;
  DType dtype = DType::kInt64;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out).Dynamic();
    s.Out("Index", inverse).Optional().Dynamic();
    s.Out("Counts", counts).Optional().Dynamic();
    s.Attr("axis", axis);
    s.Attr("dtype", dtype);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    Require(
        axis.size() <= 1 && (dtype == DType::kInt32 || dtype == DType::kInt64),
        "there must be at most one axis, and dtype must be int32 or int64");
    return axis.empty() ? compute::AxisSplit{1, c[x].numel(), 1}
                        : SplitAtAxis(c[x].shape(), axis[0]);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const auto run_at = [&](int64_t outer, int64_t i) {
      return c.Read<T>(x) + (outer * split.extent + i) * split.inner;
    };
    IndexList kept;
    IndexList places;
    IndexList tally;
    for (int64_t i = 0; i < split.extent; ++i) {
      bool repeats = i > 0;
      for (int64_t outer = 0; repeats && outer < split.outer; ++outer)
        repeats = std::equal(run_at(outer, i - 1), run_at(outer, i),
                             run_at(outer, i));
      if (!repeats) {
        kept.push_back(i);
        tally.push_back(0);
      }
      ++tally.back();
      places.push_back(std::ssize(kept) - 1);
    }
    WriteIndices(c, inverse, places, dtype);
    WriteIndices(c, counts, tally, dtype);
    Shape shape = axis.empty() || c[x].rank() == 0 ? Shape{0} : c[x].shape();
    shape[axis.empty() ? 0 : NormalizeAxis(axis[0], shape.rank())] =
        std::ssize(kept);
    c.Resize(out, {c[x].dtype(), shape});
    T* to = c.Write<T>(out);
    for (int64_t outer = 0; outer < split.outer; ++outer) {
      for (const int64_t i : kept)
        to = std::copy_n(run_at(outer, i), split.inner, to);
    }
  }
};

}  // namespace

void RegisterUniqueConsecutive(OpRegistry& r) {
  r.Add(OpDef<UniqueConsecutive>(
            "unique_consecutive",
            "The first of each run of equal elements or slices.")
            .Kernels(kNumbers));

  r.Add(PirForm{.name = "unique_consecutive",
                .results = {"Out", "Index", "Counts"}});
}

}  // namespace paddle_ops

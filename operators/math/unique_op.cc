#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

using compute::AxisSplit;

struct Unique {
  Input x;
  Output out;
  Output firsts;
  Output inverse;
  Output counts;
  Ints axis;
  DType dtype = DType::kInt64;
  bool is_sorted = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out).Dynamic();
    s.Out("Indices", firsts).Optional().Dynamic();
    s.Out("Index", inverse).Optional().Dynamic();
    s.Out("Counts", counts).Optional().Dynamic();
    s.Attr("axis", axis);
    s.Attr("dtype", dtype);
    s.Attr("is_sorted", is_sorted);
  }
  AxisSplit Infer(InferContext& c) const {
    Require(
        axis.size() <= 1 && (dtype == DType::kInt32 || dtype == DType::kInt64),
        "there must be at most one axis, and dtype must be int32 or int64");
    return axis.empty() ? AxisSplit{1, c[x].numel(), 1}
                        : SplitAtAxis(c[x].shape(), axis[0]);
  }
  template <class T>
  void Run(KernelContext& c, const AxisSplit& split) const {
    const T* in = c.Read<T>(x);
    StopPoller poller;
    const auto precedes = [&](int64_t a, int64_t b) {
      poller.Count(split.outer * split.inner);
      for (int64_t i = 0; i < split.outer * split.inner; ++i) {
        const T* run =
            in + i / split.inner * split.extent * split.inner + i % split.inner;
        if (Less(run[a * split.inner], run[b * split.inner])) return true;
        if (Less(run[b * split.inner], run[a * split.inner])) return false;
      }
      return false;
    };
    // From the first of equal slices to their place in the result.
    std::map<int64_t, int64_t, FunctionRef<bool(int64_t, int64_t)>,
             HostAllocator<std::pair<const int64_t, int64_t>>>
        places(precedes);
    for (int64_t i = 0; i < split.extent; ++i)
      places.try_emplace(i, std::ssize(places));
    IndexList kept(places.size());
    int64_t next = 0;
    for (auto& [first, place] : places) {
      if (is_sorted) place = next++;
      kept[place] = first;
    }
    IndexList place_of;
    IndexList tally(kept.size());
    for (int64_t i = 0; i < split.extent; ++i)
      ++tally[place_of.emplace_back(places[i])];
    WriteIndices(c, firsts, kept, dtype);
    WriteIndices(c, inverse, place_of, dtype);
    WriteIndices(c, counts, tally, dtype);
    Shape shape = axis.empty() ? Shape{0} : c[x].shape();
    shape[axis.empty() ? 0 : NormalizeAxis(axis[0], shape.rank())] =
        std::ssize(kept);
    c.Resize(out, {c[x].dtype(), shape});
    T* to = c.Write<T>(out);
    for (int64_t outer = 0; outer < split.outer; ++outer) {
      for (const int64_t i : kept)
        to = std::copy_n(in + (outer * split.extent + i) * split.inner,
                         split.inner, to);
    }
  }
};

}  // namespace

void RegisterUnique(OpRegistry& r) {
  r.Add(OpDef<Unique>(
            "unique",
            "The distinct elements or slices, sorted or as they first occur.")
            .Kernels(kNumbers));

  r.Add(PirForm{.name = "unique",
                .results = {"Out", "Indices", "Index", "Counts"}});
}

}  // namespace paddle_ops

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

using compute::AxisSplit;

struct Sort {
  bool is_top_k = false;
  bool descending = false;
  Input x;
  Output out;
  Output indices;
  int64_t k = 1;
  int axis = -1;
  bool stable = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Out("Indices", indices);
    if (is_top_k) s.Attr("k", k).From({"K"});
    s.Attr("axis", axis);
    s.Attr(is_top_k ? "largest" : "descending", descending);
    if (!is_top_k) s.Attr("stable", stable);
  }
  AxisSplit Infer(InferContext& c) const {
    const AxisSplit split = SplitAtAxis(c[x].shape(), axis);
    Shape shape = c[x].shape();
    Require(!is_top_k || (k >= 0 && k <= split.extent), "k is ", k,
            ", but there are ", split.extent, " elements");
    if (is_top_k && shape.rank() > 0)
      shape[NormalizeAxis(axis, shape.rank())] = k;
    c.Set(out, c[x].dtype(), shape, x);
    c.Set(indices, DType::kInt64, shape, x);
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const AxisSplit& split) const {
    const int64_t count = is_top_k && c[x].rank() > 0 ? k : split.extent;
    auto* order = c.Scratch<int64_t>(split.extent);
    StopPoller poller;
    ForEachAlongAxis(split, [&](int64_t first, int64_t run) {
      const T* in = c.Read<T>(x) + first;
      std::iota(order, order + split.extent, 0);
      const auto precedes = [&](int64_t a, int64_t b) {
        poller.Count();
        return Less(in[(descending ? b : a) * split.inner],
                    in[(descending ? a : b) * split.inner]);
      };
      const auto precedes_stably = [&](int64_t a, int64_t b) {
        return precedes(a, b) || (a < b && !precedes(b, a));
      };
      if (!is_top_k && !stable) {
        // Paddle's order among equal elements is that of this function.
        std::sort(order, order + split.extent, precedes);
      } else if (count < split.extent / 8) {
        std::partial_sort(order, order + count, order + split.extent,
                          precedes_stably);
      } else {
        std::sort(order, order + split.extent, precedes_stably);
      }
      for (int64_t i = 0; i < count; ++i) {
        const int64_t at =
            (run / split.inner * count + i) * split.inner + run % split.inner;
        c.Write<T>(out)[at] = in[order[i] * split.inner];
        c.Write<int64_t>(indices)[at] = order[i];
      }
    });
  }
};

}  // namespace

void RegisterSort(OpRegistry& r) {
  for (const char* type : {"top_k", "top_k_v2"}) {
    r.Add(OpDef<Sort>(
              type,
              "The k largest or smallest elements, sorted, and their indices.",
              {.is_top_k = true, .descending = true})
              .Kernels(kNumbers)
              .Gradient(ByGradOperator));
  }
  r.Add(OpDef<Sort>(
            "argsort",
            "A sort, and its indices. Equal elements keep their order if "
            "stable is set, and otherwise take the one that Paddle gives them.")
            .Kernels(kNumbers)
            .Kernels(Types<uint8_t, int16_t>())
            .Gradient(ByGradOperator));

  r.Add(PirForm{.name = "topk",
                .type = "top_k_v2",
                .operands = {"X", "k"},
                .results = {"Out", "Indices"}});
  r.Add(PirForm{.name = "argsort", .results = {"Out", "Indices"}});
}

}  // namespace paddle_ops

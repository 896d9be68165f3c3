#ifndef PADDLE_OPS_OPERATORS_MATH_REDUCTION_H_
#define PADDLE_OPS_OPERATORS_MATH_REDUCTION_H_

// The axes of a reduction, and the walk over them.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {

struct Reduction {
  struct Plan {
    compute::StridedLoop<2> walk;  // Over the input and the result.
    int64_t count = 1;             // Inputs for each result.
    // Set if the reduced axes are neighbours.
    std::optional<compute::AxisSplit> split;
  };

  Input x;
  Output out;
  Ints axes = {0};
  bool keep_dim = false;
  bool reduce_all = false;
  bool scalar = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("dim", axes).Alias("axis").Axis();
    s.Attr("keep_dim", keep_dim).Alias("keepdim");
    s.Attr("reduce_all", reduce_all).Alias("asvector");
  }
  void Bind(BindContext& c) { scalar = c.DeclaresScalar("Out"); }
  std::array<bool, Shape::kMaxRank> ReducedAxes(int rank) const {
    std::array<bool, Shape::kMaxRank> reduced{};
    reduced.fill(reduce_all || axes.empty());
    for (size_t i = 0; i < axes.size() && !reduce_all; ++i)
      reduced[NormalizeAxis(axes[i], std::max(rank, 1))] = true;
    return reduced;
  }
  Plan InferAs(InferContext& c, DType dtype) const {
    const Shape& whole = c[x].shape();
    const auto reduced = ReducedAxes(whole.rank());
    Shape kept = whole;
    Shape shape;
    Plan plan{.split = compute::AxisSplit()};
    for (int i = 0; i < whole.rank(); ++i) {
      if (reduced[i]) plan.count *= std::exchange(kept[i], 1);
      if (!reduced[i] || keep_dim) shape.push_back(kept[i]);
      if (!plan.split || whole[i] == 1) continue;
      compute::AxisSplit& split = *plan.split;
      (reduced[i]          ? split.extent
       : split.extent == 1 ? split.outer
                           : split.inner) *= whole[i];
      if (reduced[i] && split.inner != 1) plan.split.reset();
    }
    TensorMeta meta(dtype, shape.rank() == 0 && whole.rank() > 0 && !scalar
                               ? Shape{1}
                               : shape);
    if (!reduced[0]) meta.ShareLod(c[x]);
    c.Set(out, meta);
    plan.walk = BroadcastLoop(whole, kept);
    return plan;
  }

  template <class T, class Total, class Combine>
  Total* Accumulate(KernelContext& c, const Plan& plan, Total first,
                    const Combine& combine) const {
    auto* totals = c.Scratch<Total>(c[out].numel());
    std::fill_n(totals, c[out].numel(), first);
    const T* in = c.Read<T>(x);
    plan.walk.ForEach(0, plan.walk.size(), [&](const auto& at) {
      totals[at[1]] = combine(totals[at[1]], static_cast<Total>(in[at[0]]));
    });
    return totals;
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_MATH_REDUCTION_H_

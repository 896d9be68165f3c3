#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

struct Median {
  struct Plan {
    compute::StridedLoop<1> runs;
    compute::StridedLoop<1> elements;
  };

  bool skips_nan = false;
  Input x;
  Output out;
  Output index;
  Ints axes;
  bool keepdim = true;
  bool takes_lower = false;

  void Describe(Schema& s) {
    s.In("X", x).Alias("x");
    s.Out("Out", out).Alias("out");
    s.Out("MedianIndex", index).Alias("medians").IfRead();
    s.Attr("axis", axes);
    s.Attr("keepdim", keepdim);
    s.Choice("mode", takes_lower, {"avg", "min"});
  }
  Plan Infer(InferContext& c) const {
    Shape kept = c[x].shape();
    Shape reduced = kept;
    Shape shape;
    std::array<bool, Shape::kMaxRank> is_named{};
    for (const int64_t axis : axes)
      is_named[NormalizeAxis(axis, std::max(kept.rank(), 1))] = true;
    for (int i = 0; i < kept.rank(); ++i) {
      const bool reduces = axes.empty() || is_named[i];
      (reduces ? kept : reduced)[i] = 1;
      if (!reduces || keepdim) shape.push_back(kept[i]);
    }
    c.Set(out, c[x].dtype(), shape);
    c.Set(index, DType::kInt64, shape);
    const compute::Strides strides = compute::DenseStrides(c[x].shape());
    return {{kept, {strides}}, {reduced, {strides}}};
  }
  // A value and its position in its run.
  template <class T>
  using Entry = std::pair<T, int64_t>;

  // Calls visit(index of the run, offset of its first element, lower, upper)
  // with the middle elements of each run, which may be the same one. A run
  // with no number has them at position -1.
  template <class T>
  void ForEachMiddle(
      KernelContext& c, const Plan& plan,
      FunctionRef<void(int64_t, int64_t, Entry<T>, Entry<T>)> visit) const {
    const T* in = c.Read<T>(x);
    CountedVector<Entry<T>> values;
    int64_t run = 0;
    plan.runs.ForEach(0, plan.runs.size(), [&](const auto& first) {
      ThrowIfStopping();
      values.clear();
      int64_t position = 0;
      int64_t first_nan = -1;
      plan.elements.ForEach(0, plan.elements.size(), [&](const auto& at) {
        const T value = in[first[0] + at[0]];
        if (!std::isnan(value)) {
          values.emplace_back(value, position);
        } else if (first_nan < 0) {
          first_nan = position;
        }
        ++position;
      });
      Entry<T> lower{std::numeric_limits<T>::quiet_NaN(),
                     skips_nan ? -1 : first_nan};
      Entry<T> upper = lower;
      if (!values.empty() && (skips_nan || first_nan < 0)) {
        const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
        std::ranges::nth_element(values, middle);
        lower = *middle;
        upper = !takes_lower && values.size() % 2 == 0
                    ? *std::min_element(middle + 1, values.end())
                    : lower;
      }
      visit(run++, first[0], lower, upper);
    });
  }
  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    ForEachMiddle<T>(
        c, plan,
        [&](int64_t run, int64_t /*first*/, Entry<T> lower, Entry<T> upper) {
          c.Write<T>(out)[run] = lower.second == upper.second
                                     ? lower.first
                                     : Add(lower.first, upper.first) / 2;
          if (index) c.Write<int64_t>(index)[run] = lower.second;
        });
  }
};

struct MedianGrad : GradOf<Median> {
  using GradOf::GradOf;

  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    T* to = Zeroed<T>(c, x_grad);
    ForEachMiddle<T>(
        c, plan,
        [&](int64_t run, int64_t first, Entry<T> lower, Entry<T> upper) {
          if (lower.second < 0) return;
          for (const int64_t position : {lower.second, upper.second}) {
            plan.elements.ForEach(position, position + 1, [&](const auto& at) {
              to[first + at[0]] += c.Read<T>(out_grad)[run] / 2;
            });
          }
        });
  }
};

// The mode avg gives no index, though Paddle's saved gradient names one.
std::vector<OpDesc> WithoutIndex(const OpDesc& median) {
  OpDesc plain = median;
  if (median.Attr<std::string>("mode", "avg") != "avg" ||
      plain.outputs.erase("MedianIndex") + plain.outputs.erase("medians") == 0)
    return {};
  return {plain};
}

}  // namespace

void RegisterMedian(OpRegistry& r) {
  const auto add = [&](const char* type, const char* summary,
                       const Median& op) {
    r.Add(OpDef<Median>(type, summary, op)
              .Kernels(kNumbers)
              .Expands(WithoutIndex)
              .Gradient(ByGradOperator));
    r.Add(GradDef(type, MedianGrad(op)).Kernels(kFloats));
  };
  add("median",
      "The median over some axes, or all. Of two middle values, mode takes the "
      "mean or the lower; only the lower has an index.",
      {});
  add("nanmedian", "The median of the values that are not NaN.",
      {.skips_nan = true});

  for (const char* name : {"median", "nanmedian"})
    r.Add(PirForm{.name = name, .results = {"Out", "MedianIndex"}});
}

}  // namespace paddle_ops

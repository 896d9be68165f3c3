#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct Histogram {
  Input x;
  Input weight;
  Output out;
  int64_t bins = 100;
  double min = 0;
  double max = 0;
  bool density = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Weight", weight).Optional();
    s.Out("Out", out);
    s.Attr("bins", bins);
    s.Attr("min", min);
    s.Attr("max", max);
    s.Attr("density", density);
  }
  void Infer(InferContext& c) const {
    Require(bins > 0 && min <= max,
            "bins must be positive, and min at most max");
    Require(!weight || c[weight].numel() == c[x].numel(),
            "Weight must have the shape of X");
    c.Set(out, weight || density ? DType::kFloat32 : DType::kInt64, {bins});
  }
  template <class T>
  void Run(KernelContext& c) const {
    // Floats fall into bins by their own precision.
    using Real = std::conditional_t<kIsFloat<T>, T, long double>;
    const std::span values(c.Read<T>(x), c[x].numel());
    Real low = ConvertElement<T>(min);
    Real high = ConvertElement<T>(max);
    if (low == high && !values.empty()) {
      low = std::ranges::min(values);
      high = std::ranges::max(values);
    }
    if (low == high) {
      low -= 1;
      high += 1;
    }
    Require(std::isfinite(high - low) && high > low,
            "the range of the histogram is not finite");
    const auto amounts =
        weight ? c.Values<double>(weight) : CountedVector<double>();
    CountedVector<double> sums(bins);
    for (size_t i = 0; i < values.size(); ++i) {
      const Real value = values[i];
      if (!(value >= low && value <= high)) continue;
      const auto place = static_cast<double>(
          (value - low) * static_cast<Real>(bins) / (high - low));
      sums[std::min(ConvertElement<int64_t>(place), bins - 1)] +=
          weight ? amounts[i] : 1;
    }
    if (density) {
      const double area = std::accumulate(sums.begin(), sums.end(), 0.0) *
                          static_cast<double>(high - low) /
                          static_cast<double>(bins);
      for (double& sum : sums) sum /= area;
    }
    if (weight || density) {
      std::ranges::copy(sums, c.Write<float>(out));
    } else {
      std::ranges::copy(sums, c.Write<int64_t>(out));
    }
  }
};

}  // namespace

void RegisterHistogram(OpRegistry& r) {
  r.Add(OpDef<Histogram>("histogram",
                         "Counts X in even bins from min to max, or over its "
                         "own range if those are equal.")
            .Kernels(kNumbers));

  r.Add(PirForm{.name = "histogram", .operands = {"X", "Weight"}});
}

}  // namespace paddle_ops

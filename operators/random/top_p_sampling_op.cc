#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <random>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/random/engine.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct TopPSampling {
  enum class Mode { kTruncate, kTruncated, kWhole };

  Input x;
  Input shares;
  Input threshold;
  Input row_seeds;
  Output out;
  Output ids;
  Output top_scores;
  Output top_ids;
  int64_t seed = -1;
  int64_t k = 0;
  Mode mode = Mode::kTruncate;

  void Describe(Schema& s) {
    s.In("x", x);
    s.In("ps", shares);
    s.In("threshold", threshold).Optional();
    s.In("topp_seed", row_seeds).Optional();
    s.Out("out", out);
    s.Out("ids", ids);
    s.Out("topk_scores", top_scores).Optional();
    s.Out("topk_ids", top_ids).Optional();
    s.Attr("seed", seed);
    s.Attr("k", k);
    s.Choice("mode", mode, {"truncate", "truncated", "non-truncated"});
  }
  void Infer(InferContext& c) const {
    c.RequireRank(x, 2, "x");
    const int64_t rows = c[x].dim(0);
    for (const Input input : {shares, threshold, row_seeds})
      Require(!input || c[input].numel() == rows,
              "ps, threshold and topp_seed must have a value for each row");
    Require(c[x].dim(1) > 0 && k >= 0 && k <= c[x].dim(1),
            "x must have at least one class, and at least k");
    c.Set(out, DType::kFloat32, {rows, 1});
    c.Set(ids, DType::kInt64, {rows, 1});
    c.Set(top_scores, DType::kFloat32, {rows, k});
    c.Set(top_ids, DType::kInt64, {rows, k});
  }
  void Run(KernelContext& c) const {
    std::mt19937_64 engine =
        MakeEngine(c, seed < 0 ? 0 : Add<int64_t>(seed, 1));
    const int64_t classes = c[x].dim(1);
    IndexList order(classes);
    for (int64_t row = 0; row < c[x].dim(0); ++row) {
      ThrowIfStopping();
      const float* chances = c.Read<float>(x) + row * classes;
      Require(std::all_of(chances, chances + classes,
                          [](float chance) {
                            return chance >= 0 && std::isfinite(chance);
                          }),
              "a probability is negative or not finite");
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, std::greater(),
                               [&](int64_t id) { return chances[id]; });
      const float floor = threshold ? c.Read<float>(threshold)[row] : 0;
      const double share = mode == Mode::kWhole
                               ? std::numeric_limits<double>::infinity()
                               : c.Read<float>(shares)[row];
      int64_t kept = 1;
      double total = chances[order[0]];
      while (kept < classes && total < share && chances[order[kept]] >= floor)
        total += chances[order[kept++]];

      if (row_seeds) engine.seed(c.Read<int64_t>(row_seeds)[row]);
      double left = total * std::uniform_real_distribution<double>()(engine);
      int64_t place = 0;
      while (place + 1 < kept && (left -= chances[order[place]]) >= 0) ++place;
      c.Write<int64_t>(ids)[row] = order[place];
      c.Write<float>(out)[row] = chances[order[place]];
      for (int64_t i = 0; i < k; ++i) {
        if (top_ids) c.Write<int64_t>(top_ids)[row * k + i] = order[i];
        if (top_scores)
          c.Write<float>(top_scores)[row * k + i] = chances[order[i]];
      }
    }
  }
};

}  // namespace

void RegisterTopPSampling(OpRegistry& r) {
  r.Add(OpDef<TopPSampling>("top_p_sampling",
                            "Draws a class from the likeliest ones that "
                            "together reach ps, and gives its probability. "
                            "Paddle has no CPU kernel to check it against.")
            .SharedKernel(DType::kFloat32)
            .SideEffects()
            .Gradient(NoGradient));

  r.Add(PirForm{.name = "top_p_sampling",
                .operands = {"x", "ps", "threshold", "topp_seed"},
                .results = {"out", "ids", "topk_scores", "topk_ids"}});
}

}  // namespace paddle_ops

#include <algorithm>
#include <cmath>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/anchor_grid.h"

namespace paddle_ops {
namespace {

struct PriorBox : AnchorGrid {
  Reals min_sizes;
  Reals max_sizes;
  Reals aspect_ratios;
  bool flip = true;
  bool max_comes_second = false;

  void Describe(Schema& s) {
    AnchorGrid::Describe(s, true);
    s.Attr("min_sizes", min_sizes).Required();
    s.Attr("max_sizes", max_sizes);
    s.Attr("aspect_ratios", aspect_ratios);
    s.Attr("flip", flip);
    s.Attr("min_max_aspect_ratios_order", max_comes_second);
  }
  Plan Infer(InferContext& c) const {
    Require(max_sizes.empty() || max_sizes.size() == min_sizes.size(),
            "max_sizes must be empty or as long as min_sizes");
    Reals ratios = {1};
    for (const double ratio : aspect_ratios) {
      if (std::any_of(ratios.begin(), ratios.end(), [&](double known) {
            return std::abs(known - ratio) < 1e-6;
          }))
        continue;
      ratios.push_back(ratio);
      if (flip) ratios.push_back(1 / ratio);
    }
    Plan plan = Steps(c);
    for (size_t i = 0; i < min_sizes.size(); ++i) {
      for (const double ratio : ratios)
        plan.anchors.push_back(
            {min_sizes[i] * std::sqrt(ratio), min_sizes[i] / std::sqrt(ratio)});
      if (max_sizes.empty()) continue;
      const double side = std::sqrt(min_sizes[i] * max_sizes[i]);
      plan.anchors.insert(
          plan.anchors.end() - (max_comes_second ? std::ssize(ratios) - 1 : 0),
          {side, side});
    }
    return Finish(c, std::move(plan));
  }
};

}  // namespace

void RegisterPriorBox(OpRegistry& r) {
  r.Add(OpDef<PriorBox>("prior_box",
                        "SSD's boxes for each cell, as fractions of the image.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "prior_box",
                .operands = {"Input", "Image"},
                .results = {"Boxes", "Variances"}});
}

}  // namespace paddle_ops

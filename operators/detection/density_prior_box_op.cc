#include <cmath>
#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/anchor_grid.h"

namespace paddle_ops {
namespace {

struct DensityPriorBox : AnchorGrid {
  Reals fixed_sizes;
  Reals fixed_ratios;
  Ints densities;
  bool flatten_to_2d = false;

  void Describe(Schema& s) {
    AnchorGrid::Describe(s, true);
    s.Attr("fixed_sizes", fixed_sizes);
    s.Attr("fixed_ratios", fixed_ratios);
    s.Attr("densities", densities);
    s.Attr("flatten_to_2d", flatten_to_2d);
  }
  // Paddle keeps these boxes inside the image whatever `clip` says.
  void Bind(BindContext& /*c*/) { clip = true; }
  Plan Infer(InferContext& c) const {
    Require(densities.size() == fixed_sizes.size(),
            "there must be one density for each size");
    Plan plan = Steps(c);
    const double step = std::trunc((plan.step_x + plan.step_y) / 2);
    for (size_t i = 0; i < fixed_sizes.size(); ++i) {
      const int64_t density = densities[i];
      Require(density > 0 && density <= 1024,
              "a density must be from 1 to 1024");
      const double shift = std::trunc(step / static_cast<double>(density));
      const auto position = [&](int64_t k) {
        return (shift - step) / 2 + static_cast<double>(k) * shift;
      };
      for (const double ratio : fixed_ratios) {
        for (int64_t k = 0; k < density * density; ++k) {
          plan.anchors.push_back({fixed_sizes[i] * std::sqrt(ratio),
                                  fixed_sizes[i] / std::sqrt(ratio),
                                  position(k % density),
                                  position(k / density)});
        }
      }
    }
    return Finish(c, std::move(plan), flatten_to_2d);
  }
};

}  // namespace

void RegisterDensityPriorBox(OpRegistry& r) {
  r.Add(OpDef<DensityPriorBox>(
            "density_prior_box",
            "A grid of boxes in each cell, as fractions of the image.")
            .Kernels(kFloats));
}

}  // namespace paddle_ops

#include <cmath>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/anchor_grid.h"

namespace paddle_ops {
namespace {

struct AnchorGenerator : AnchorGrid {
  Reals anchor_sizes;
  Reals aspect_ratios;
  Reals stride = {16, 16};

  void Describe(Schema& s) {
    AnchorGrid::Describe(s, false);
    s.Attr("anchor_sizes", anchor_sizes).Required();
    s.Attr("aspect_ratios", aspect_ratios).Required();
    s.Attr("stride", stride);
  }
  Plan Infer(InferContext& c) const {
    c.RequireRank(input, 4, "Input");
    Require(stride.size() == 2, "stride must have 2 values");
    Plan plan{{}, stride[0], stride[1]};
    for (const double ratio : aspect_ratios) {
      const double width = std::round(std::sqrt(stride[0] * stride[1] / ratio));
      const double height = std::round(static_cast<float>(width * ratio));
      for (const double size : anchor_sizes)
        plan.anchors.push_back({size / stride[0] * width - 1,
                                size / stride[1] * height - 1, -offset,
                                -offset});
    }
    return Finish(c, std::move(plan));
  }
};

}  // namespace

void RegisterAnchorGenerator(OpRegistry& r) {
  r.Add(OpDef<AnchorGenerator>("anchor_generator",
                               "Faster R-CNN's boxes for each cell, in pixels.")
            .Kernels(kFloats));
}

}  // namespace paddle_ops

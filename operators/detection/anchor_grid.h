// What the operators that lay boxes over each cell of a feature map share.

#ifndef PADDLE_OPS_OPERATORS_DETECTION_ANCHOR_GRID_H_
#define PADDLE_OPS_OPERATORS_DETECTION_ANCHOR_GRID_H_

#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"

namespace paddle_ops {

// A box relative to the centre of a cell.
struct Anchor {
  double width = 0;
  double height = 0;
  double x = 0;
  double y = 0;
};

struct AnchorGrid {
  struct Plan {
    CountedVector<Anchor> anchors;
    double step_x = 0;
    double step_y = 0;
  };

  Input input;
  Input image;  // Without it, boxes are in pixels.
  Output boxes;
  Output variances_out;
  Reals variances = {0.1, 0.1, 0.2, 0.2};
  double offset = 0.5;
  double step_w = 0;
  double step_h = 0;
  bool clip = true;

  void Describe(Schema& s, bool has_image) {
    s.In("Input", input).MetaOnly();
    s.Out(has_image ? "Boxes" : "Anchors", boxes);
    s.Out("Variances", variances_out);
    s.Attr("variances", variances);
    s.Attr("offset", offset);
    if (!has_image) return;
    s.In("Image", image).MetaOnly();
    s.Attr("step_w", step_w);
    s.Attr("step_h", step_h);
    s.Attr("clip", clip);
  }
  Plan Steps(InferContext& c) const {
    c.RequireRank(input, 4, "Input");
    c.RequireRank(image, 4, "Image");
    if (step_w != 0 && step_h != 0) return {{}, step_w, step_h};
    const auto ratio = [&](int axis) {
      return static_cast<float>(c[image].dim(axis)) /
             static_cast<float>(c[input].dim(axis));
    };
    return {{}, ratio(3), ratio(2)};
  }
  Plan Finish(InferContext& c, Plan plan, bool flat = false) const {
    Require(variances.size() == 4, "variances must have 4 values");
    const Shape shape{c[input].dim(2), c[input].dim(3),
                      std::ssize(plan.anchors), 4};
    for (const Output output : {boxes, variances_out})
      c.Set(output, c[input].dtype(),
            flat ? Shape{shape.NumElements() / 4, 4} : shape);
    return plan;
  }
  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    const auto width = static_cast<double>(image ? c[image].dim(3) : 1);
    const auto height = static_cast<double>(image ? c[image].dim(2) : 1);
    auto* to = c.Write<T>(boxes);
    auto* spreads = c.Write<T>(variances_out);
    for (int64_t row = 0; row < c[input].dim(2); ++row) {
      for (int64_t column = 0; column < c[input].dim(3); ++column) {
        for (const Anchor& anchor : plan.anchors) {
          const BoxOf<T> box = BoxOf<T>::Around(
              static_cast<T>(
                  ((static_cast<double>(column) + offset) * plan.step_x +
                   anchor.x) /
                  width),
              static_cast<T>(
                  ((static_cast<double>(row) + offset) * plan.step_y +
                   anchor.y) /
                  height),
              static_cast<T>(anchor.width / width),
              static_cast<T>(anchor.height / height));
          to = (image && clip ? box.Clipped(1, 1) : box).Store(to);
          spreads = std::copy(variances.begin(), variances.end(), spreads);
        }
      }
    }
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_DETECTION_ANCHOR_GRID_H_

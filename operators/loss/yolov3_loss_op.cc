#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"
#include "paddle_ops/operators/loss/log_sum.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct YoloLoss {
  using Box = BoxOf<double>;

  Input x;
  Input truths;
  Input labels;
  Input weights;
  Output loss;
  Reals anchors;
  Ints anchor_mask;
  int classes = 1;
  double ignore_thresh = 0.7;
  double downsample_ratio = 32;
  bool use_label_smooth = true;
  double scale_x_y = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("GTBox", truths);
    s.In("GTLabel", labels);
    s.In("GTScore", weights).Optional();
    s.Out("Loss", loss);
    s.Attr("anchors", anchors);
    s.Attr("anchor_mask", anchor_mask);
    s.Attr("class_num", classes);
    s.Attr("ignore_thresh", ignore_thresh);
    s.Attr("downsample_ratio", downsample_ratio);
    s.Attr("use_label_smooth", use_label_smooth);
    s.Attr("scale_x_y", scale_x_y);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(x, 4, "X");
    Require(
        classes > 0 &&
            c[x].dim(1) == std::ssize(anchor_mask) * (int64_t{classes} + 5) &&
            c[x].dim(2) == c[x].dim(3),
        "X must be square, with 5 + class_num channels for each anchor of "
        "anchor_mask");
    for (const int64_t anchor : anchor_mask)
      CheckId(anchor, std::ssize(anchors) / 2);
    Require(c[labels].rank() == 2 && c[labels].dim(0) == c[x].dim(0) &&
                c[truths].shape() == Shape{c[x].dim(0), c[labels].dim(1), 4} &&
                (!weights || c[weights].shape() == c[labels].shape()),
            "GTBox must be [images, boxes, 4], and GTLabel and GTScore "
            "[images, boxes]");
    c.Set(loss, c[x].dtype(), {c[x].dim(0)});
  }

  static double CrossEntropy(double logit, double target) {
    return LogSum(0, logit) - logit * target;
  }
  // The anchor whose shape is nearest to these sides, in pixels.
  int64_t BestAnchor(double width, double height) const {
    const auto overlap = [&](int64_t i) {
      return IntersectionOverUnion(
          Box::Around(0, 0, width, height),
          Box::Around(0, 0, anchors[2 * i], anchors[2 * i + 1]), 0.0);
    };
    int64_t best = 0;
    for (int64_t i = 1; i < std::ssize(anchors) / 2; ++i) {
      if (overlap(i) > overlap(best)) best = i;
    }
    return best;
  }
  // The loss of one box's place and class. `entry` is its cell, with channels
  // `cells` apart.
  double BoxLoss(const double* entry, int64_t side, const double* truth,
                 int64_t anchor, int64_t label) const {
    const int64_t cells = side * side;
    double place = 0;
    for (int axis = 0; axis < 2; ++axis) {
      const double centre = truth[axis] * static_cast<double>(side);
      const double size =
          truth[2 + axis] * static_cast<double>(side) * downsample_ratio;
      place += CrossEntropy(entry[axis * cells], centre - std::trunc(centre)) +
               std::abs(entry[(2 + axis) * cells] -
                        std::log(size / anchors[2 * anchor + axis]));
    }
    // A small box weighs more.
    double sum = place * (2 - truth[2] * truth[3]);
    const double doubt = use_label_smooth ? 1.0 / std::max(classes, 40) : 0;
    for (int64_t k = 0; k < classes; ++k)
      sum +=
          CrossEntropy(entry[(5 + k) * cells], k == label ? 1 - doubt : doubt);
    return sum;
  }
  Box Predicted(const double* entry, int64_t side, int64_t cell,
                int64_t anchor) const {
    const int64_t cells = side * side;
    const auto centre = [&](int64_t index, double logit) {
      return (static_cast<double>(index) + scale_x_y / (1 + std::exp(-logit)) -
              (scale_x_y - 1) / 2) /
             static_cast<double>(side);
    };
    const double pixels = static_cast<double>(side) * downsample_ratio;
    return Box::Around(
        centre(cell % side, entry[0]), centre(cell / side, entry[cells]),
        std::exp(entry[2 * cells]) * anchors[2 * anchor] / pixels,
        std::exp(entry[3 * cells]) * anchors[2 * anchor + 1] / pixels);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const auto logits = c.Values<double>(x);
    const auto sides = c.Values<double>(truths);
    const IndexList ids = ReadIndices(c, labels);
    const int64_t side = c[x].dim(2);
    const int64_t cells = side * side;
    const int64_t count = c[labels].dim(1);
    const double pixels = static_cast<double>(side) * downsample_ratio;
    for (int64_t image = 0; image < c[x].dim(0); ++image) {
      // A slot is one anchor of one cell.
      const auto entry = [&](int64_t slot) {
        return &logits[(image * c[x].dim(1) + slot / cells * (5 + classes)) *
                           cells +
                       slot % cells];
      };
      CountedVector<std::optional<double>> objects(anchor_mask.size() * cells);
      CountedVector<Box> boxes;
      double sum = 0;
      for (int64_t i = image * count; i < (image + 1) * count; ++i) {
        const double* truth = &sides[4 * i];
        if (truth[2] < 1e-6 || truth[3] < 1e-6) continue;
        boxes.push_back(Box::Around(truth[0], truth[1], truth[2], truth[3]));
        const auto own = std::ranges::find(
            anchor_mask, BestAnchor(truth[2] * pixels, truth[3] * pixels));
        if (own == anchor_mask.end()) continue;
        const auto index = [&](double at) {
          return CheckId(
              ConvertElement<int64_t>(at * static_cast<double>(side)), side);
        };
        const int64_t slot = (own - anchor_mask.begin()) * cells +
                             index(truth[1]) * side + index(truth[0]);
        sum += objects[slot].emplace(weights ? c.Read<T>(weights)[i] : 1) *
               BoxLoss(entry(slot), side, truth, *own, ids[i]);
      }
      for (int64_t slot = 0; slot < std::ssize(objects); ++slot) {
        ThrowIfStopping();
        const Box predicted = Predicted(entry(slot), side, slot % cells,
                                        anchor_mask[slot / cells]);
        const auto covers = [&](const Box& box) {
          return IntersectionOverUnion(predicted, box, 0.0) > ignore_thresh;
        };
        if (const double weight = objects[slot].value_or(0); weight > 1e-5) {
          sum += weight * CrossEntropy(entry(slot)[4 * cells], 1);
        } else if (objects[slot] || std::ranges::none_of(boxes, covers)) {
          sum += CrossEntropy(entry(slot)[4 * cells], 0);
        }
      }
      c.Write<T>(loss)[image] = static_cast<T>(sum);
    }
  }
};

}  // namespace

void RegisterYolov3Loss(OpRegistry& r) {
  r.Add(OpDef<YoloLoss>("yolov3_loss",
                        "The loss of one YOLOv3 head for each image: of "
                        "places, sizes, classes and objectness.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "yolo_loss",
                .type = "yolov3_loss",
                .operands = {"X", "GTBox", "GTLabel", "GTScore"},
                .results = {"Loss", "", ""}});
}

}  // namespace paddle_ops

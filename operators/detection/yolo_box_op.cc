#include <algorithm>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"

namespace paddle_ops {
namespace {

struct YoloBox {
  Input x;
  Input image_size;
  Output boxes;
  Output scores;
  Reals anchors;
  int classes = 0;
  float conf_thresh = 0.01F;
  float downsample_ratio = 32;
  bool clip_bbox = true;
  float scale_x_y = 1;
  bool iou_aware = false;
  float iou_aware_factor = 0.5F;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("ImgSize", image_size);
    s.Out("Boxes", boxes);
    s.Out("Scores", scores);
    s.Attr("anchors", anchors);
    s.Attr("class_num", classes).Required();
    s.Attr("conf_thresh", conf_thresh);
    s.Attr("downsample_ratio", downsample_ratio);
    s.Attr("clip_bbox", clip_bbox);
    s.Attr("scale_x_y", scale_x_y);
    s.Attr("iou_aware", iou_aware);
    s.Attr("iou_aware_factor", iou_aware_factor);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(x, 4, "X");
    const int64_t count = std::ssize(anchors) / 2;
    Require(classes > 0 &&
                c[x].dim(1) == count * (int64_t{classes} + (iou_aware ? 6 : 5)),
            "the channels of X do not fit ", count, " anchors and ", classes,
            " classes");
    Require(c[image_size].shape() == Shape{c[x].dim(0), 2},
            "ImgSize must have a height and a width for each image");
    const int64_t rows = count * c[x].dim(2) * c[x].dim(3);
    c.Set(boxes, c[x].dtype(), {c[x].dim(0), rows, 4});
    c.Set(scores, c[x].dtype(), {c[x].dim(0), rows, classes});
  }
  template <class T>
  void Run(KernelContext& c) const {
    const auto sigmoid = [](T value) { return 1 / (1 + std::exp(-value)); };
    const auto real = [](auto value) { return static_cast<T>(value); };
    const Shape& shape = c[x].shape();
    const int64_t cells = shape[2] * shape[3];
    const int64_t count = std::ssize(anchors) / 2;
    const auto sizes = c.Values<T>(image_size);
    for (const Output output : {boxes, scores})
      c.device().Fill(c.Write<T>(output), c[output].numel(), T{0});
    for (int64_t i = 0; i < shape[0] * count * cells; ++i) {
      const int64_t image = i / cells / count;
      const int64_t anchor = i / cells % count;
      const T* cell = c.Read<T>(x) + image * shape[1] * cells + i % cells;
      const T* entry =
          cell + ((iou_aware ? count : 0) + anchor * (5 + classes)) * cells;
      T confidence = sigmoid(entry[4 * cells]);
      if (iou_aware)
        confidence = std::pow(confidence, 1 - iou_aware_factor) *
                     std::pow(sigmoid(cell[anchor * cells]), iou_aware_factor);
      if (confidence < conf_thresh) continue;
      const T height = sizes[2 * image];
      const T width = sizes[2 * image + 1];
      const auto centre = [&](int64_t index, T logit) {
        return real(index) + sigmoid(logit) * scale_x_y - (scale_x_y - 1) / 2;
      };
      BoxOf<T> box = BoxOf<T>::Around(
          centre(i % shape[3], entry[0]) * width / real(shape[3]),
          centre(i % cells / shape[3], entry[cells]) * height / real(shape[2]),
          std::exp(entry[2 * cells]) * real(anchors[2 * anchor]) * width /
              (downsample_ratio * real(shape[3])),
          std::exp(entry[3 * cells]) * real(anchors[2 * anchor + 1]) * height /
              (downsample_ratio * real(shape[2])));
      if (clip_bbox)
        box = {std::max(T{0}, box.left), std::max(T{0}, box.top),
               std::min(width - 1, box.right),
               std::min(height - 1, box.bottom)};
      box.Store(c.Write<T>(boxes) + 4 * i);
      T* row = c.Write<T>(scores) + i * classes;
      for (int64_t k = 0; k < classes; ++k)
        row[k] = confidence * sigmoid(entry[(5 + k) * cells]);
    }
  }
};

}  // namespace

void RegisterYoloBox(OpRegistry& r) {
  r.Add(OpDef<YoloBox>("yolo_box", "The boxes and class scores of a YOLO head.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "yolo_box",
                .operands = {"X", "ImgSize"},
                .results = {"Boxes", "Scores"}});
}

}  // namespace paddle_ops

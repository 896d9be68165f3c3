#ifndef PADDLE_OPS_OPERATORS_DETECTION_NMS_BY_CLASS_H_
#define PADDLE_OPS_OPERATORS_DETECTION_NMS_BY_CLASS_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"
#include "paddle_ops/operators/detection/polygons.h"

namespace paddle_ops {

struct Nms {
  bool takes_polygons = false;
  Input boxes;
  Input scores;
  Output out;
  Output index;
  Output counts;
  int64_t background_label = 0;
  float score_threshold = 0;
  int64_t nms_top_k = -1;
  int64_t keep_top_k = -1;
  bool normalized = true;

  void Describe(Schema& s, std::string_view counts_slot) {
    s.In("BBoxes", boxes);
    s.In("Scores", scores);
    s.Out("Out", out).Dynamic();
    s.Out("Index", index).Optional().Dynamic();
    s.Out(counts_slot, counts).Optional().Dynamic();
    s.Attr("background_label", background_label);
    s.Attr("score_threshold", score_threshold).Required();
    s.Attr("nms_top_k", nms_top_k);
    s.Attr("keep_top_k", keep_top_k);
    s.Attr("normalized", normalized);
  }
  int extra() const { return normalized ? 0 : 1; }
  void Infer(InferContext& c) const {
    const TensorMeta& s = c[scores];
    const int64_t width = c[boxes].rank() == 3 ? c[boxes].dim(2) : 0;
    Require((s.rank() == 2 || s.rank() == 3) &&
                c[boxes].shape() == Shape{s.dim(0), s.dim(-1), width} &&
                (width == 4 || (takes_polygons && s.rank() == 3 && width > 0 &&
                                width % 8 == 0 && width <= 2 * kMostCorners)),
            "BBoxes and Scores must be [images, boxes, 4] and [images, "
            "classes, boxes], or [boxes, classes, 4] and [boxes, classes]",
            takes_polygons
                ? "; in the first form a box may also be 4, 8, 12 or 16 corners"
                : "");
  }
  template <class T>
  std::span<const T> Coordinates(KernelContext& c, int64_t box) const {
    const int64_t width = c[boxes].dim(2);
    return {c.Read<T>(boxes) + box * width, static_cast<size_t>(width)};
  }
  template <class T>
  static BoxOf<T> Bounds(std::span<const T> coordinates) {
    return coordinates.size() == 4 ? BoxOf<T>::At(coordinates.data())
                                   : PolygonBounds(coordinates);
  }

  // The best boxes of one class in one image, whose boxes are [first, last) of
  // the batch.
  template <class T>
  Candidates<T> Best(KernelContext& c, int64_t image, int64_t label,
                     int64_t first, int64_t last) const {
    const bool shares_boxes = c[scores].rank() == 3;
    const int64_t classes = c[scores].dim(1);
    const auto* values = c.Read<T>(scores);
    Candidates<T> candidates;
    for (int64_t i = first; i < last && label != background_label; ++i) {
      const int64_t box = shares_boxes ? i : i * classes + label;
      const T score =
          values[shares_boxes
                     ? (image * classes + label) * (last - first) + i - first
                     : box];
      if (score > score_threshold)
        candidates.push_back(
            {Bounds(Coordinates<T>(c, box)), score, box, label});
    }
    KeepBest(candidates, nms_top_k);
    return candidates;
  }
  // detect(image, first, last) gives the rows of one image.
  template <class T>
  void Emit(
      KernelContext& c, Input rois_num, bool marks_none,
      FunctionRef<Candidates<T>(int64_t, int64_t, int64_t)> detect) const {
    Ints starts = {0};
    for (int64_t i = 0; c[scores].rank() == 3 && i < c[scores].dim(0); ++i)
      starts.push_back(starts.back() + c[scores].dim(2));
    if (c[scores].rank() == 2) starts = ImageOffsets(c, boxes, rois_num);
    Candidates<T> all;
    Ints offsets = {0};
    for (int64_t image = 0; image + 1 < std::ssize(starts); ++image) {
      const Candidates<T> found =
          detect(image, starts[image], starts[image + 1]);
      all.insert(all.end(), found.begin(), found.end());
      offsets.push_back(std::ssize(all));
    }
    WriteCounts(c, counts, offsets);
    const bool is_marked = marks_none && all.empty();
    TensorMeta meta(
        kDTypeOf<T>,
        is_marked ? Shape{1, 1} : Shape{std::ssize(all), 2 + c[boxes].dim(2)});
    meta.set_lod({is_marked ? Ints{0, 1} : offsets});
    c.Resize(out, meta);
    c.Resize(index, {DType::kInt32, {std::ssize(all), 1}});
    auto* row = c.Write<T>(out);
    if (is_marked) *row = -1;
    for (size_t i = 0; i < all.size(); ++i) {
      *row++ = static_cast<T>(all[i].label);
      *row++ = all[i].score;
      row = std::ranges::copy(Coordinates<T>(c, all[i].index), row).out;
      if (index)
        c.Write<int32_t>(index)[i] = static_cast<int32_t>(all[i].index);
    }
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_DETECTION_NMS_BY_CLASS_H_

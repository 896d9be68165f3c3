// What the operators that cut each box of a feature map into bins share.

#ifndef PADDLE_OPS_OPERATORS_DETECTION_ROI_BINS_H_
#define PADDLE_OPS_OPERATORS_DETECTION_ROI_BINS_H_

#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"

namespace paddle_ops {

struct RoiBins {
  Input x;
  Input rois;
  Input rois_num;
  Output out;
  int pooled_height = 1;
  int pooled_width = 1;
  float spatial_scale = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("ROIs", rois).OnHost();
    s.In("RoisNum", rois_num).Optional().OnHost();
    s.Out("Out", out);
    s.Attr("pooled_height", pooled_height);
    s.Attr("pooled_width", pooled_width);
    s.Attr("spatial_scale", spatial_scale);
  }
  // Each channel of the result takes `group` of the input's.
  void InferGroups(InferContext& c, int64_t group) const {
    c.RequireRank(x, 4, "X");
    Require(c[rois].rank() == 2 && c[rois].dim(1) == 4 && pooled_height > 0 &&
                pooled_width > 0,
            "ROIs must be [boxes, 4], and the pooled size positive");
    c.Set(out, c[x].dtype(),
          {c[rois].dim(0), c[x].dim(1) / group, pooled_height, pooled_width});
  }
  void Infer(InferContext& c) const { InferGroups(c, 1); }
  // Where each image's boxes start.
  Ints Offsets(KernelContext& c) const {
    Ints offsets = ImageOffsets(c, rois, rois_num);
    Require(std::ssize(offsets) == c[x].dim(0) + 1,
            "ROIs must say which boxes belong to each of ", c[x].dim(0),
            " images, by LoD or RoisNum");
    return offsets;
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_DETECTION_ROI_BINS_H_

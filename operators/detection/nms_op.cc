#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"

namespace paddle_ops {
namespace {

struct PlainNms {
  Input boxes;
  Output kept;
  float threshold = 1;

  void Describe(Schema& s) {
    s.In("Boxes", boxes);
    s.Out("KeepBoxesIdxs", kept).Dynamic();
    s.Attr("iou_threshold", threshold);
  }
  void Infer(InferContext& c) const {
    Require(c[boxes].shape() == Shape{c[boxes].dim(0), 4},
            "Boxes must be [boxes, 4]");
  }
  template <class T>
  void Run(KernelContext& c) const {
    Candidates<T> all;
    for (int64_t i = 0; i < c[boxes].dim(0); ++i)
      all.push_back({BoxOf<T>::At(c.Read<T>(boxes) + 4 * i), 0, i});
    // Unlike Suppress(), it keeps a box whose overlap is 0 / 0.
    Candidates<T> found;
    for (const Candidate<T>& next : all) {
      ThrowIfStopping();
      if (std::none_of(
              found.begin(), found.end(), [&](const Candidate<T>& better) {
                return IntersectionOverUnion<T>(next.box, better.box, 0) >
                       threshold;
              }))
        found.push_back(next);
    }
    c.Resize(kept, {DType::kInt64, {std::ssize(found)}});
    std::transform(found.begin(), found.end(), c.Write<int64_t>(kept),
                   [](const Candidate<T>& box) { return box.index; });
  }
};

}  // namespace

void RegisterNms(OpRegistry& r) {
  r.Add(
      OpDef<PlainNms>(
          "nms",
          "The indices of the boxes that overlap no earlier one that is kept.")
          .Kernels(kFloats));

  r.Add(PirForm{.name = "nms",
                .operands = {"Boxes"},
                .results = {"KeepBoxesIdxs"},
                .renamed = {{"threshold", "iou_threshold"}}});
}

}  // namespace paddle_ops

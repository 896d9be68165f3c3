#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"
#include "paddle_ops/operators/detection/nms_by_class.h"

namespace paddle_ops {
namespace {

struct MulticlassNms : Nms {
  Input rois_num;
  float nms_threshold = 0.3F;
  float nms_eta = 1;

  void Describe(Schema& s) {
    Nms::Describe(s, "NmsRoisNum");
    s.In("RoisNum", rois_num).Optional();
    s.Attr("nms_threshold", nms_threshold);
    s.Attr("nms_eta", nms_eta);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const bool has_polygons = c[boxes].dim(2) > 4;
    const auto overlap = [&](const Candidate<T>& a, const Candidate<T>& b) {
      if (!has_polygons) return IntersectionOverUnion<T>(a.box, b.box, extra());
      return a.box.IsApartFrom(b.box)
                 ? 0
                 : PolygonOverlap(Coordinates<T>(c, a.index),
                                  Coordinates<T>(c, b.index));
    };
    // With a box for each class, the rows of a class are in the boxes' order.
    const auto by_label = [by_index = c[scores].rank() == 2](
                              const Candidate<T>& a, const Candidate<T>& b) {
      return a.label < b.label ||
             (by_index && a.label == b.label && a.index < b.index);
    };
    Emit<T>(c, rois_num, !index,
            [&](int64_t image, int64_t first, int64_t last) {
              Candidates<T> found;
              for (int64_t label = 0; label < c[scores].dim(1); ++label) {
                Candidates<T> kept =
                    Suppress<T>(Best<T>(c, image, label, first, last),
                                nms_threshold, nms_eta, keep_top_k, overlap);
                std::stable_sort(kept.begin(), kept.end(), by_label);
                found.insert(found.end(), kept.begin(), kept.end());
              }
              KeepBest(found, keep_top_k);
              std::stable_sort(found.begin(), found.end(), by_label);
              return found;
            });
  }
};

}  // namespace

void RegisterMulticlassNms(OpRegistry& r) {
  for (const char* type :
       {"multiclass_nms", "multiclass_nms2", "multiclass_nms3"}) {
    r.Add(OpDef<MulticlassNms>(type,
                               "Rows of label, score and box, grouped by "
                               "label. A box may be the corners of a polygon. "
                               "With no detection and no Index, Out is [[-1]].",
                               {{.takes_polygons = true}})
              .Kernels(kFloats));
  }

  r.Add(PirForm{.name = "multiclass_nms3",
                .operands = {"BBoxes", "Scores", "RoisNum"},
                .results = {"Out", "Index", "NmsRoisNum"}});
}

}  // namespace paddle_ops

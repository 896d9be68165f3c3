#include <algorithm>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"
#include "paddle_ops/operators/detection/nms_by_class.h"

namespace paddle_ops {
namespace {

struct MatrixNms : Nms {
  float post_threshold = 0;
  bool use_gaussian = false;
  float gaussian_sigma = 2;

  void Describe(Schema& s) {
    Nms::Describe(s, "RoisNum");
    s.Attr("post_threshold", post_threshold);
    s.Attr("use_gaussian", use_gaussian);
    s.Attr("gaussian_sigma", gaussian_sigma);
  }
  template <class T>
  void Run(KernelContext& c) const {
    Emit<T>(c, {}, false, [&](int64_t image, int64_t first, int64_t last) {
      Candidates<T> found;
      for (int64_t label = 0; label < c[scores].dim(1); ++label) {
        const Candidates<T> best = Best<T>(c, image, label, first, last);
        CountedVector<T> most(
            best.size());  // Each box's overlap with a better one.
        for (size_t i = 0; i < best.size(); ++i) {
          ThrowIfStopping();
          T decay = 1;
          for (size_t j = 0; j < i; ++j) {
            // Such a box cannot lower the score.
            if (best[i].box.IsApartFrom(best[j].box)) continue;
            const T overlap =
                IntersectionOverUnion<T>(best[i].box, best[j].box, extra());
            most[i] = std::max(most[i], overlap);
            decay = std::min(
                decay, use_gaussian
                           ? std::exp((most[j] * most[j] - overlap * overlap) *
                                      gaussian_sigma)
                           : (1 - overlap) / (1 - most[j]));
          }
          if (decay * best[i].score > post_threshold)
            found.emplace_back(best[i]).score *= decay;
        }
      }
      KeepBest(found, keep_top_k);
      return found;
    });
  }
};

}  // namespace

void RegisterMatrixNms(OpRegistry& r) {
  r.Add(OpDef<MatrixNms>(
            "matrix_nms",
            "Rows of label, score and box, with scores that decay by overlap.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "matrix_nms",
                .operands = {"BBoxes", "Scores"},
                .results = {"Out", "Index", "RoisNum"}});
}

}  // namespace paddle_ops

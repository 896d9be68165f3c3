#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"

namespace paddle_ops {
namespace {

struct GenerateProposals {
  bool is_v2 = false;
  Input scores;
  Input deltas;
  Input image_info;
  Input anchors;
  Input variances;
  Output rois;
  Output probabilities;
  Output counts;
  int64_t pre_nms_top_n = 6000;
  int64_t post_nms_top_n = 1000;
  float nms_thresh = 0.5F;
  float min_size = 0.1F;
  float eta = 1;
  bool pixel_offset = true;

  void Describe(Schema& s) {
    s.In("Scores", scores);
    s.In("BboxDeltas", deltas);
    s.In(is_v2 ? "ImShape" : "ImInfo", image_info);
    s.In("Anchors", anchors);
    s.In("Variances", variances);
    s.Out("RpnRois", rois).Dynamic();
    s.Out("RpnRoiProbs", probabilities).Dynamic();
    s.Out("RpnRoisNum", counts).Optional().Dynamic();
    s.Attr("pre_nms_topN", pre_nms_top_n);
    s.Attr("post_nms_topN", post_nms_top_n);
    s.Attr("nms_thresh", nms_thresh);
    s.Attr("min_size", min_size);
    s.Attr("eta", eta);
    if (is_v2) s.Attr("pixel_offset", pixel_offset);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(scores, 4, "Scores");
    const Shape& shape = c[scores].shape();
    Require(
        c[deltas].shape() ==
                Shape{shape[0], 4 * shape[1], shape[2], shape[3]} &&
            c[anchors].numel() == 4 * shape.Product(1, 4) &&
            c[variances].numel() == c[anchors].numel(),
        "BboxDeltas, Anchors and Variances must have 4 values for each score");
    Require(c[image_info].rank() == 2 && c[image_info].dim(0) == shape[0] &&
                c[image_info].dim(1) >= (is_v2 ? 2 : 3),
            "each image needs its height, its width and, in ImInfo, its scale");
  }
  template <class T>
  Candidates<T> Propose(KernelContext& c, int64_t image) const {
    const int64_t per_cell = c[scores].dim(1);
    const int64_t cells = c[scores].dim(2) * c[scores].dim(3);
    const T* info = c.Read<T>(image_info) + image * c[image_info].dim(1);
    const T* values = c.Read<T>(scores) + image * per_cell * cells;
    const T extra = pixel_offset ? 1 : 0;
    Candidates<T> best;
    for (int64_t i = 0; i < cells * per_cell; ++i)
      best.push_back({{}, values[i % per_cell * cells + i / per_cell], i});
    KeepBest(best, pre_nms_top_n > 0 ? pre_nms_top_n : -1);
    for (Candidate<T>& candidate : best) {
      const int64_t i = candidate.index;
      std::array<T, 4> delta{};
      for (int k = 0; k < 4; ++k) {
        delta[k] =
            c.Read<T>(variances)[4 * i + k] *
            c.Read<T>(
                deltas)[((image * per_cell + i % per_cell) * 4 + k) * cells +
                        i / per_cell];
        if (k >= 2) delta[k] = std::min(delta[k], std::log(T{1000} / 16));
      }
      candidate.box = BoxOf<T>::At(c.Read<T>(anchors) + 4 * i)
                          .Decoded(delta, extra)
                          .Clipped(info[1] - extra, info[0] - extra);
    }
    std::erase_if(best, [&](const Candidate<T>& candidate) {
      const T side = std::min(candidate.box.width(0), candidate.box.height(0)) /
                         (is_v2 ? 1 : info[2]) +
                     extra;
      return !(side >= std::max(min_size, 1.0F));
    });
    // An image always has a proposal, if only an empty one.
    if (best.empty()) return {{}};
    const auto overlap = [&](const Candidate<T>& a, const Candidate<T>& b) {
      return IntersectionOverUnion(a.box, b.box, extra);
    };
    return nms_thresh > 0
               ? Suppress<T>(best, nms_thresh, eta,
                             post_nms_top_n > 0 ? post_nms_top_n : -1, overlap)
               : best;
  }
  template <class T>
  void Run(KernelContext& c) const {
    Candidates<T> all;
    Ints offsets = {0};
    for (int64_t image = 0; image < c[scores].dim(0); ++image) {
      const Candidates<T> found = Propose<T>(c, image);
      all.insert(all.end(), found.begin(), found.end());
      offsets.push_back(std::ssize(all));
    }
    WriteBoxes(c, rois, all, offsets);
    WriteCounts(c, counts, offsets);
    TensorMeta meta(kDTypeOf<T>, {std::ssize(all), 1});
    meta.ShareLod(c[rois]);
    c.Resize(probabilities, meta);
    std::transform(
        all.begin(), all.end(), c.Write<T>(probabilities),
        [](const Candidate<T>& candidate) { return candidate.score; });
  }
};

}  // namespace

void RegisterGenerateProposals(OpRegistry& r) {
  for (const bool is_v2 : {false, true}) {
    r.Add(OpDef<GenerateProposals>(
              is_v2 ? "generate_proposals_v2" : "generate_proposals",
              "The best decoded anchors of each image, after suppression.",
              {.is_v2 = is_v2})
              .Kernels(kFloats));
  }

  r.Add(PirForm{
      .name = "generate_proposals",
      .type = "generate_proposals_v2",
      .operands = {"Scores", "BboxDeltas", "ImShape", "Anchors", "Variances"},
      .results = {"RpnRois", "RpnRoiProbs", "RpnRoisNum"},
      .renamed = {{"pre_nms_top_n", "pre_nms_topN"},
                  {"post_nms_top_n", "post_nms_topN"}}});
}

}  // namespace paddle_ops

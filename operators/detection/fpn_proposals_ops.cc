// The operators that move proposals between the levels of a feature pyramid.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"

namespace paddle_ops {
namespace {

// The offsets of candidates whose `label`, the image, ascends.
template <class T>
Ints OffsetsByImage(const Candidates<T>& candidates, size_t images) {
  Ints offsets(images + 1);
  for (const Candidate<T>& candidate : candidates)
    ++offsets[candidate.label + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

// With the row as `index` and the image as `label`.
template <class T>
Candidates<T> ReadRois(KernelContext& c, Input rois, const Ints& offsets) {
  Require(c[rois].rank() == 2 && c[rois].dim(1) == 4,
          "the boxes must be [boxes, 4]");
  Candidates<T> candidates;
  for (int64_t image = 0; image + 1 < std::ssize(offsets); ++image) {
    for (int64_t row = offsets[image]; row < offsets[image + 1]; ++row)
      candidates.push_back(
          {BoxOf<T>::At(c.Read<T>(rois) + 4 * row), 0, row, image});
  }
  return candidates;
}

struct CollectFpnProposals {
  Inputs rois;
  Inputs scores;
  Inputs level_counts;
  Output out;
  Output counts;
  int64_t post_nms_top_n = 0;

  void Describe(Schema& s) {
    s.In("MultiLevelRois", rois);
    s.In("MultiLevelScores", scores);
    s.In("MultiLevelRoIsNum", level_counts).Optional();
    s.Out("FpnRois", out).Dynamic();
    s.Out("RoisNum", counts).Optional().Dynamic();
    s.Attr("post_nms_topN", post_nms_top_n).Required();
  }
  void Infer(InferContext& /*c*/) const {
    Require(scores.size() == rois.size() &&
                (level_counts.empty() || level_counts.size() == rois.size()),
            "each level needs its boxes and its scores");
  }
  template <class T>
  void Run(KernelContext& c) const {
    Candidates<T> all;
    size_t images = 0;
    for (size_t level = 0; level < rois.size(); ++level) {
      const Ints offsets = ImageOffsets(
          c, rois[level], level_counts.empty() ? Input() : level_counts[level]);
      Require(c[scores[level]].numel() == offsets.back(),
              "each box needs one score");
      images = std::max(images, offsets.size() - 1);
      for (const Candidate<T>& roi : ReadRois<T>(c, rois[level], offsets))
        all.emplace_back(roi).score = c.Read<T>(scores[level])[roi.index];
    }
    KeepBest(all, post_nms_top_n);
    std::stable_sort(all.begin(), all.end(),
                     [](const Candidate<T>& a, const Candidate<T>& b) {
                       return a.label < b.label;
                     });
    WriteBoxes(c, out, all, OffsetsByImage(all, images));
    WriteCounts(c, counts, OffsetsByImage(all, images));
  }
};

struct DistributeFpnProposals {
  Input rois;
  Input rois_num;
  Outputs levels;
  Outputs level_counts;
  Output restore_index;
  int min_level = 0;
  int max_level = 0;
  float refer_level = 0;
  float refer_scale = 1;
  bool pixel_offset = true;

  void Describe(Schema& s) {
    s.In("FpnRois", rois);
    s.In("RoisNum", rois_num).Optional();
    s.Out("MultiFpnRois", levels).Dynamic();
    s.Out("MultiLevelRoIsNum", level_counts).Optional().Dynamic();
    s.Out("RestoreIndex", restore_index);
    s.Attr("min_level", min_level).Required();
    s.Attr("max_level", max_level).Required();
    s.Attr("refer_level", refer_level).Required();
    s.Attr("refer_scale", refer_scale).Required();
    s.Attr("pixel_offset", pixel_offset);
  }
  void Infer(InferContext& c) const {
    Require(std::ssize(levels) == int64_t{max_level} - min_level + 1 &&
                (level_counts.empty() || level_counts.size() == levels.size()),
            "there must be one output for each level");
    c.Set(restore_index, DType::kInt32, {c[rois].dim(0), 1});
  }
  template <class T>
  void Run(KernelContext& c) const {
    const Ints offsets = ImageOffsets(c, rois, rois_num);
    std::vector<Candidates<T>> by_level(levels.size());
    for (const Candidate<T>& roi : ReadRois<T>(c, rois, offsets)) {
      const T level =
          std::floor(std::log2(std::sqrt(roi.box.Area(pixel_offset ? 1 : 0)) /
                                   refer_scale +
                               1e-6F) +
                     refer_level);
      by_level[std::clamp(ConvertElement<int32_t>(level), min_level,
                          max_level) -
               min_level]
          .push_back(roi);
    }
    int32_t position = 0;
    for (size_t level = 0; level < levels.size(); ++level) {
      const Ints own = OffsetsByImage(by_level[level], offsets.size() - 1);
      WriteBoxes(c, levels[level], by_level[level], own);
      if (!level_counts.empty()) WriteCounts(c, level_counts[level], own);
      for (const Candidate<T>& roi : by_level[level])
        c.Write<int32_t>(restore_index)[roi.index] = position++;
    }
  }
};

}  // namespace

void RegisterFpnProposals(OpRegistry& r) {
  r.Add(OpDef<CollectFpnProposals>(
            "collect_fpn_proposals",
            "The best boxes of all levels, grouped by image.")
            .Kernels(kFloats));
  r.Add(
      OpDef<DistributeFpnProposals>("distribute_fpn_proposals",
                                    "Sorts boxes into pyramid levels by size.")
          .Kernels(kFloats));

  r.Add(PirForm{
      .name = "distribute_fpn_proposals",
      .operands = {"FpnRois", "RoisNum"},
      .results = {"MultiFpnRois", "MultiLevelRoIsNum", "RestoreIndex"}});
}

}  // namespace paddle_ops

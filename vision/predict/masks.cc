#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "paddle_ops/vision/predict/results.h"

namespace paddle_ops::vision {
namespace {

constexpr int64_t kMostClasses = 1 << 16;

// The maps are resized from their part that is not padding.
struct Sampling {
  Sampling(const Tensor& output, const Sizes& sizes, Filter filter)
      : across(Part(output.dim(-1), sizes.content.width, sizes.input.width),
               sizes.original.width, filter, 0, sizes.original.width),
        down(Part(output.dim(-2), sizes.content.height, sizes.input.height),
             sizes.original.height, filter, 0, sizes.original.height) {}

  static int Part(int64_t side, int content, int input) {
    return static_cast<int>(std::max<int64_t>(1, side * content / input));
  }

  Taps across;
  Taps down;
};

std::vector<uint16_t> FromIds(const Tensor& output, const Sizes& sizes) {
  const Sampling sampling(output, sizes, Filter::kNearest);
  const std::vector<int64_t> map = output.ToVector<int64_t>();
  const auto [least, most] = std::ranges::minmax(map);
  Require(least >= 0 && most < kMostClasses,
          "the segmenter gives classes from ", least, " to ", most);
  std::vector<uint16_t> ids;
  ids.reserve(sampling.down.first.size() * sampling.across.first.size());
  for (const int y : sampling.down.first)
    for (const int x : sampling.across.first)
      ids.push_back(static_cast<uint16_t>(map[y * output.dim(-1) + x]));
  return ids;
}

// Resizing the scores, and not the winners, gives smooth outlines.
std::vector<uint16_t> FromScores(const Tensor& output, const Sizes& sizes) {
  const Sampling sampling(output, sizes, Filter::kLinear);
  const int64_t classes = output.dim(1);
  const int64_t columns = output.dim(3);
  Require(classes <= kMostClasses, "the segmenter has ", classes, " classes");
  const int width = sizes.original.width;
  std::vector<uint16_t> ids(static_cast<size_t>(width) * sizes.original.height);
  std::vector<float> blended(columns);
  std::vector<float> best(width);
  for (int y = 0; y < sizes.original.height; ++y) {
    // A single map is the probability of class 1.
    std::ranges::fill(
        best, classes == 1 ? 0.5F : -std::numeric_limits<float>::infinity());
    for (int64_t c = 0; c < classes; ++c) {
      const float* row = output.data<float>() +
                         (c * output.dim(2) + sampling.down.first[y]) * columns;
      std::ranges::fill(blended, 0);
      for (const float weight : sampling.down.at(y)) {
        for (int64_t x = 0; x < columns; ++x) blended[x] += weight * row[x];
        row += columns;
      }
      for (int x = 0; x < width; ++x) {
        const float* from = &blended[sampling.across.first[x]];
        float score = 0;
        for (const float weight : sampling.across.at(x))
          score += weight * *from++;
        if (!(score > best[x])) continue;
        best[x] = score;
        ids[static_cast<size_t>(y) * width + x] = classes == 1 ? 1 : c;
      }
    }
  }
  return ids;
}

}  // namespace

Mask ToMask(const Tensor& output, const Sizes& sizes, const Recipe& recipe) {
  const bool has_scores =
      output.dtype() == DType::kFloat32 && output.rank() == 4;
  Require(
      output.rank() >= 3 && output.numel() > 0 && output.dim(0) == 1 &&
          (has_scores || (output.dtype() != DType::kFloat32 &&
                          output.numel() == output.dim(-1) * output.dim(-2))),
      "the segmenter gives ", output, ", which is not a map of classes");
  if (has_scores && output.dim(1) == 1) {
    // PaddleX's models with one map score anomalies, on a scale of their own.
    const std::span map(output.data<float>(), output.numel());
    if (recipe.is_for_paddlex ||
        !std::ranges::all_of(map, [](float x) { return x >= 0 && x <= 1; }))
      Fail(ErrorCode::kUnsupported, "the segmenter gives ", output,
           ", which is neither a map of classes nor one of probabilities");
  }
  Mask mask{has_scores ? FromScores(output, sizes) : FromIds(output, sizes)};
  std::vector<int64_t> pixels(std::ranges::max(mask.ids) + 1);
  for (const uint16_t id : mask.ids) ++pixels[id];
  for (int64_t id = 0; id < std::ssize(pixels); ++id)
    if (pixels[id] > 0)
      mask.labels.push_back(LabelOf(
          id, static_cast<float>(1.0 * pixels[id] / mask.ids.size()), recipe));
  return mask;
}

}  // namespace paddle_ops::vision

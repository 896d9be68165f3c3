#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "paddle_ops/vision/image/geometry.h"
#include "paddle_ops/vision/predict/results.h"

namespace paddle_ops::vision {
namespace {

constexpr float kUsualMinScore = 0.5F;

Quad CornersOf(const float* edges) {
  return {{{edges[0], edges[1]},
           {edges[2], edges[1]},
           {edges[2], edges[3]},
           {edges[0], edges[3]}}};
}

// A row has the class and the score, and then four edges or four corners. After
// the edges, layout models may add one or two numbers for the reading order.
std::vector<Box> FromRows(const Tensor& output, const Recipe& recipe) {
  const bool is_real = output.dtype() == DType::kFloat32;
  // Old detectors give one number when they find nothing.
  if (is_real && output.numel() <= 1) return {};
  const int64_t columns = is_real && output.rank() == 2 ? output.dim(1) : 0;
  if ((columns < 6 || columns > 8) && columns != 10)
    Fail(ErrorCode::kUnsupported, "the detector gives ", output,
         ", which is not rows of boxes");
  const std::vector<float> values = output.ToVector<float>();
  std::vector<const float*> rows;
  for (const float* row = values.data(); row != values.data() + values.size();
       row += columns)
    if (row[0] >= 0 && row[0] < 1e9F &&
        row[1] >= recipe.min_score.value_or(kUsualMinScore) &&
        std::all_of(row, row + columns,
                    [](float x) { return std::isfinite(x); }))
      rows.push_back(row);
  std::ranges::stable_sort(rows, {}, [&](const float* row) {
    return std::tuple(columns == 7 || columns == 8 ? row[6] : 0,
                      columns == 8 ? -row[7] : 0, -row[1]);
  });
  std::vector<Box> boxes;
  for (const float* row : rows) {
    Box& box = boxes.emplace_back(
        Box{LabelOf(static_cast<int64_t>(row[0]), row[1], recipe),
            CornersOf(row + 2), columns == 10});
    for (int i = 0; box.is_rotated && i < 4; ++i)
      box.corners[i] = {row[2 + 2 * i], row[3 + 2 * i]};
  }
  return boxes;
}

// A detector that was exported without suppression gives the edges of every
// anchor, and then the scores of each class.
std::vector<Box> FromAnchors(const Tensor& edges, const Tensor& scores,
                             const Recipe& recipe) {
  const int64_t anchors = edges.dim(1);
  std::vector<Box> boxes;
  for (int64_t i = 0; i < scores.numel(); ++i) {
    const float score = scores.data<float>()[i];
    if (score >= recipe.min_score.value_or(kUsualMinScore))
      boxes.push_back({LabelOf(i / anchors, score, recipe),
                       CornersOf(edges.data<float>() + 4 * (i % anchors))});
  }
  return boxes;
}

// The mean of the softmax over whole distances.
float ExpectedDistance(std::span<const float> logits) {
  const float most = std::ranges::max(logits);
  float sum = 0;
  float weighted = 0;
  for (size_t i = 0; i < logits.size(); ++i) {
    sum += std::exp(logits[i] - most);
    weighted += i * std::exp(logits[i] - most);
  }
  return weighted / sum;
}

// A bare PicoDet gives the scores of each level's cells, and then for each
// level the distributions of the distances from a cell to its four edges.
std::vector<Box> FromLevels(const std::vector<Tensor>& outputs, Size input,
                            const Recipe& recipe) {
  std::vector<Box> boxes;
  for (size_t level = 0; level < recipe.strides.size(); ++level) {
    const Tensor& scores = outputs[level];
    const Tensor& distances = outputs[recipe.strides.size() + level];
    const int stride = recipe.strides[level];
    const int64_t columns = (input.width + stride - 1) / stride;
    const int64_t cells = columns * ((input.height + stride - 1) / stride);
    Require(scores.rank() == 3 && scores.dim(1) == cells &&
                distances.rank() == 3 && distances.dim(1) == cells &&
                distances.numel() >= 4 * cells,
            "the detector gives ", scores, " and ", distances,
            ", which do not suit a stride of ", stride);
    const size_t bins = distances.dim(2) / 4;
    for (int64_t i = 0; i < cells * scores.dim(2); ++i) {
      const float score = scores.data<float>()[i];
      if (!(score >= recipe.min_score.value_or(kUsualMinScore))) continue;
      const int64_t cell = i / scores.dim(2);
      const int64_t place[2] = {cell % columns, cell / columns};
      float edges[4];
      for (size_t side = 0; side < 4; ++side) {
        const float distance = ExpectedDistance(
            {distances.data<float>() + (4 * cell + side) * bins, bins});
        edges[side] = stride * (place[side % 2] + 0.5F +
                                (side < 2 ? -distance : distance));
      }
      boxes.push_back(
          {LabelOf(i % scores.dim(2), score, recipe), CornersOf(edges)});
    }
  }
  return boxes;
}

float IntersectionOverUnion(const Quad& a, const Quad& b) {
  const auto area = [](Point low, Point high) {
    return std::max(0.0F, high.x - low.x) * std::max(0.0F, high.y - low.y);
  };
  const float both = area({std::max(a[0].x, b[0].x), std::max(a[0].y, b[0].y)},
                          {std::min(a[2].x, b[2].x), std::min(a[2].y, b[2].y)});
  return both / (area(a[0], a[2]) + area(b[0], b[2]) - both);
}

std::vector<Box> SuppressOverlaps(std::vector<Box> boxes,
                                  const Recipe& recipe) {
  std::ranges::stable_sort(boxes, std::greater(),
                           [](const Box& box) { return box.label.score; });
  std::vector<Box> kept;
  for (Box& box : boxes) {
    const auto hides = [&](const Box& better) {
      return better.label.id == box.label.id &&
             IntersectionOverUnion(better.corners, box.corners) >
                 recipe.nms_threshold;
    };
    if (std::ssize(kept) < recipe.most_boxes &&
        std::ranges::none_of(kept, hides))
      kept.push_back(std::move(box));
  }
  return kept;
}

// A layout model may take a whole scanned page for an image, around its parts.
// These are the shares of the page past which PaddleX leaves that box out.
void DropThePageItself(std::vector<Box>& boxes, Point page) {
  const float most = (page.x > page.y ? 0.82F : 0.93F) * page.x * page.y;
  const auto is_the_page = [&](const Box& box) {
    const Point diagonal = box.corners[2] - box.corners[0];
    return box.label.name == "image" && !box.is_rotated &&
           diagonal.x * diagonal.y > most;
  };
  if (!std::ranges::all_of(boxes, is_the_page))
    std::erase_if(boxes, is_the_page);
}

}  // namespace

std::vector<Box> ToBoxes(const std::vector<Tensor>& outputs, BoxUnits units,
                         const Sizes& sizes, const Recipe& recipe) {
  const Tensor& first = outputs[0];
  std::vector<Box> boxes;
  if (first.rank() <= 2) {
    boxes = FromRows(first, recipe);
  } else if (outputs.size() == 2 && first.rank() == 3 && first.dim(2) == 4 &&
             outputs[1].rank() == 3 && outputs[1].dim(2) == first.dim(1)) {
    boxes = SuppressOverlaps(FromAnchors(first, outputs[1], recipe), recipe);
    if (units == BoxUnits::kInputSides) units = BoxUnits::kInputPixels;
  } else if (outputs.size() == 2 * recipe.strides.size()) {
    boxes = SuppressOverlaps(FromLevels(outputs, sizes.input, recipe), recipe);
    units = BoxUnits::kInputPixels;
  } else {
    Fail(ErrorCode::kUnsupported, "the detector gives ", first,
         "; export it with its post-processing");
  }

  const Point limit = {static_cast<float>(sizes.original.width),
                       static_cast<float>(sizes.original.height)};
  for (Box& box : boxes) {
    for (Point& corner : box.corners) {
      if (units == BoxUnits::kInputSides)
        corner = {corner.x * sizes.input.width, corner.y * sizes.input.height};
      if (units != BoxUnits::kOriginalPixels)
        corner = {
            static_cast<float>((corner.x - sizes.content.left) / sizes.scale_x),
            static_cast<float>((corner.y - sizes.content.top) / sizes.scale_y)};
      if (!box.is_rotated)
        corner = {std::clamp(corner.x, 0.0F, limit.x),
                  std::clamp(corner.y, 0.0F, limit.y)};
    }
  }
  std::erase_if(boxes, [](const Box& box) {
    const Point diagonal = box.corners[2] - box.corners[0];
    return !box.is_rotated && !(diagonal.x > 0 && diagonal.y > 0);
  });
  if (recipe.is_for_paddlex) DropThePageItself(boxes, limit);
  return boxes;
}

}  // namespace paddle_ops::vision

#include "detection.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "planes.h"

namespace ocr {
namespace {

constexpr double kLongestSide = 960;
constexpr double kTextThreshold = 0.3;
constexpr double kLeastScore = 0.6;
// The detector marks a shrunken core of each line.
constexpr float kGrowth = 1.5F;

Box Corners(const cv::RotatedRect& rectangle) {
  Box points;
  rectangle.points(points.data());
  std::sort(points.begin(), points.end(),
            [](cv::Point2f a, cv::Point2f b) { return a.x < b.x; });
  if (points[0].y > points[1].y) std::swap(points[0], points[1]);
  if (points[2].y > points[3].y) std::swap(points[2], points[3]);
  return {points[0], points[2], points[3], points[1]};
}

double MeanInside(const cv::Mat& scores,
                  const std::vector<cv::Point>& outline) {
  const cv::Rect bounds = cv::boundingRect(outline);
  cv::Mat mask = cv::Mat::zeros(bounds.size(), CV_8U);
  cv::fillPoly(mask, std::vector<std::vector<cv::Point>>{outline}, 1,
               cv::LINE_8, 0, -bounds.tl());
  return cv::mean(scores(bounds), mask)[0];
}

void SortForReading(std::vector<Box>& boxes) {
  std::sort(boxes.begin(), boxes.end(),
            [](const Box& a, const Box& b) { return a[0].y < b[0].y; });
  for (auto row = boxes.begin(); row != boxes.end();) {
    const float middle = ((*row)[0].y + (*row)[3].y) / 2;
    const auto end = std::find_if(row + 1, boxes.end(), [&](const Box& box) {
      return box[0].y > middle;
    });
    std::sort(row, end,
              [](const Box& a, const Box& b) { return a[0].x < b[0].x; });
    row = end;
  }
}

}  // namespace

std::vector<Box> FindLines(paddle_ops::Predictor& detector,
                           const cv::Mat& picture) {
  const double shrink =
      std::min(1.0, kLongestSide / std::max(picture.rows, picture.cols));
  const auto side = [&](int pixels) {
    return 32 * std::max(1, cvRound(pixels * shrink / 32));
  };
  cv::Mat input;
  cv::resize(picture, input, {side(picture.cols), side(picture.rows)});
  paddle_ops::Tensor map =
      RunOnPictures(detector, {input}, input.cols,
                    {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}});
  paddle_ops::Require(
      map.shape() == paddle_ops::Shape{1, 1, input.rows, input.cols},
      "the detector gives ", map, ", which is not a map of the text");
  const cv::Mat scores(input.size(), CV_32F, map.mutable_data<float>());

  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(scores > kTextThreshold, outlines, cv::RETR_EXTERNAL,
                   cv::CHAIN_APPROX_SIMPLE);
  const cv::Size2f from = input.size();
  const cv::Size2f to = picture.size();
  std::vector<Box> boxes;
  for (const std::vector<cv::Point>& outline : outlines) {
    cv::RotatedRect core = cv::minAreaRect(outline);
    if (std::min(core.size.width, core.size.height) < 3 ||
        MeanInside(scores, outline) < kLeastScore)
      continue;
    const float margin =
        kGrowth * core.size.area() / (core.size.width + core.size.height);
    core.size += cv::Size2f(margin, margin);
    for (cv::Point2f& corner : boxes.emplace_back(Corners(core))) {
      corner = {
          std::clamp(corner.x * to.width / from.width, 0.0F, to.width),
          std::clamp(corner.y * to.height / from.height, 0.0F, to.height)};
    }
  }
  SortForReading(boxes);
  return boxes;
}

cv::Mat Crop(const cv::Mat& picture, const Box& box) {
  const auto length = [&](int a, int b) {
    return std::max(1.0F, static_cast<float>(cv::norm(box[a] - box[b])));
  };
  const cv::Size2f size(length(0, 1), length(0, 3));
  const Box upright = {
      {{0, 0}, {size.width, 0}, {size.width, size.height}, {0, size.height}}};
  cv::Mat line;
  cv::warpPerspective(picture, line,
                      cv::getPerspectiveTransform(box.data(), upright.data()),
                      size, cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  if (size.height >= 1.5F * size.width)
    cv::rotate(line, line, cv::ROTATE_90_COUNTERCLOCKWISE);
  return line;
}

}  // namespace ocr

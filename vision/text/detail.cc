#include "paddle_ops/vision/text/detail.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace paddle_ops::vision {
namespace {

constexpr int kLeastContrast = 10;

int CeilDivide(int a, int b) { return (a + b - 1) / b; }

// `low` and `high` are the extremes of each column of a cell. A level rule
// makes all of its columns alike, and an upright one leaves each of them even.
int ContrastOf(const uint8_t* low, const uint8_t* high, int columns) {
  int contrast = 0;
  for (int c = 0; c < 3; ++c) {
    int down = 0;
    int across = 0;
    for (int i = c; i < 3 * columns; i += 3) {
      down = std::max(down, high[i] - low[i]);
      across = std::max(
          {across, std::abs(low[i] - low[c]), std::abs(high[i] - high[c])});
    }
    contrast = std::max(contrast, std::min(down, across));
  }
  return contrast;
}

// The runs of places that are marked, or next to one that is.
std::vector<std::pair<int, int>> WidenedRuns(const std::vector<bool>& marks) {
  const int size = static_cast<int>(marks.size());
  std::vector<std::pair<int, int>> runs;
  for (int i = 0; i < size; ++i) {
    if (!marks[i]) continue;
    if (runs.empty() || runs.back().second < i - 1)
      runs.emplace_back(std::max(0, i - 1), 0);
    runs.back().second = std::min(size, i + 2);
  }
  return runs;
}

}  // namespace

Detail::Detail(const Picture& picture)
    : width_(picture.width),
      height_(picture.height),
      columns_(CeilDivide(width_, kCell)),
      rows_(CeilDivide(height_, kCell)) {
  const int bytes = 3 * width_;
  std::vector<uint8_t> lows(bytes);
  std::vector<uint8_t> highs(bytes);
  for (int top = 0; top < height_; top += kCell) {
    uint8_t* __restrict low = lows.data();
    uint8_t* __restrict high = highs.data();
    std::fill_n(low, bytes, 255);
    std::fill_n(high, bytes, 0);
    for (int y = top; y < std::min(top + kCell, height_); ++y) {
      const uint8_t* __restrict row = picture.row(y);
      for (int i = 0; i < bytes; ++i) {
        low[i] = std::min(low[i], row[i]);
        high[i] = std::max(high[i], row[i]);
      }
    }
    for (int left = 0; left < width_; left += kCell) {
      const int contrast = ContrastOf(low + 3 * left, high + 3 * left,
                                      std::min(kCell, width_ - left));
      contrast_.push_back(contrast >= kLeastContrast ? contrast : 0);
    }
  }
}

void Detail::KeepStrong() {
  // Most pages have a quarter of their cells with nothing but noise.
  std::vector<uint8_t> sorted = contrast_;
  const auto noise = sorted.begin() + std::ssize(sorted) / 4;
  std::ranges::nth_element(sorted, noise);
  const int least = std::min(3 * *noise, std::ranges::max(contrast_) / 5);
  std::ranges::replace_if(
      contrast_, [least](int contrast) { return contrast < least; }, 0);
}

void Detail::Clear() { std::ranges::fill(contrast_, 0); }

void Detail::Fill(const RotatedRect& rect, uint8_t contrast) {
  const Bounds bounds(rect.Corners());
  const auto cell = [](float position, int cells) {
    return std::clamp(static_cast<int>(position / kCell), 0, cells - 1);
  };
  for (int y = cell(bounds.low.y, rows_); y <= cell(bounds.high.y, rows_); ++y)
    for (int x = cell(bounds.low.x, columns_);
         x <= cell(bounds.high.x, columns_); ++x)
      if (rect.Contains({(x + 0.5F) * kCell, (y + 0.5F) * kCell},
                        0.75F * kCell))
        contrast_[static_cast<size_t>(y) * columns_ + x] = contrast;
}

std::vector<Rect> Detail::Regions(int width, int height, int grain) const {
  const int block_columns = CeilDivide(width, grain);
  const int block_rows = CeilDivide(height, grain);
  const auto block = [grain](int cell, int from, int to) {
    const double centre = std::min((cell + 0.5) * kCell, from - 0.5);
    return static_cast<int>(centre * to / from) / grain;
  };
  std::vector<std::vector<int>> blocks(block_rows);
  std::vector<bool> has_blocks(block_rows);
  for (int y = 0; y < rows_; ++y) {
    const int row = block(y, height_, height);
    for (int x = 0; x < columns_; ++x) {
      if (contrast_[static_cast<size_t>(y) * columns_ + x] == 0) continue;
      blocks[row].push_back(block(x, width_, width));
      has_blocks[row] = true;
    }
  }
  std::vector<Rect> regions;
  for (const auto& [top, bottom] : WidenedRuns(has_blocks)) {
    std::vector<bool> in_band(block_columns);
    for (int row = top; row < bottom; ++row)
      for (const int column : blocks[row]) in_band[column] = true;
    for (const auto& [left, right] : WidenedRuns(in_band))
      regions.push_back({left * grain, top * grain, (right - left) * grain,
                         (bottom - top) * grain});
  }
  return regions;
}

}  // namespace paddle_ops::vision

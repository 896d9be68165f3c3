#include "paddle_ops/vision/text/reading_order.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace paddle_ops::vision {
namespace {

// A line on the page once that has been turned upright.
struct Item {
  float middle() const { return (bounds.low.y + bounds.high.y) / 2; }

  Bounds bounds;
  float height;
  size_t line;
};
using Row = std::vector<Item>;

// A line of prose is at least this many times as long as it is high.
constexpr float kProseLength = 8;
constexpr int kLeastProseLines = 3;
constexpr int kMostColumns = 16;
// The box of one narrow symbol may be this many times as tall as it is wide.
constexpr float kOneSymbol = 2.5F;
// A page with no line of so many heights shows its slope only by its rows.
constexpr float kLongLine = 15;

std::vector<Item> ToItems(const std::vector<TextLine>& lines, Point direction) {
  std::vector<Item> items;
  for (size_t i = 0; i < lines.size(); ++i) {
    Quad box = lines[i].box;
    for (Point& corner : box)
      corner = {Dot(corner, direction), Dot(corner, Clockwise(direction))};
    items.push_back({Bounds(box), Length(box[3] - box[0]), i});
  }
  return items;
}

bool IsLong(const Item& item) {
  return item.bounds.high.x - item.bounds.low.x >= kLongLine * item.height;
}

std::vector<Row> ToRows(std::vector<Item> items) {
  std::ranges::stable_sort(items, {}, &Item::middle);
  std::vector<Row> rows;
  for (const Item& item : items) {
    const auto is_level = [&](const Item& first) {
      return item.middle() - first.middle() <
             std::min(item.height, first.height) / 2;
    };
    if (rows.empty() || !is_level(rows.back()[0])) rows.emplace_back();
    rows.back().push_back(item);
  }
  for (Row& row : rows)
    std::ranges::stable_sort(
        row, {}, [](const Item& item) { return item.bounds.low.x; });
  return rows;
}

// Whether most of the column next to a gutter is long lines that nearly fill
// it.
bool IsProse(std::span<const Row> rows, float gutter, bool is_left) {
  std::vector<float> lengths;
  float heights = 0;
  for (const Row& row : rows) {
    const auto after = std::ranges::find_if(
        row, [&](const Item& item) { return item.bounds.low.x > gutter; });
    if (after == (is_left ? row.begin() : row.end())) continue;
    const Item& item = is_left ? after[-1] : *after;
    lengths.push_back(item.bounds.high.x - item.bounds.low.x);
    heights += item.height;
  }
  if (lengths.size() < kLeastProseLines) return false;
  std::ranges::sort(lengths);
  const float usual = lengths[lengths.size() / 3];
  return usual >= kProseLength * heights / lengths.size() &&
         usual >= 0.75F * lengths[lengths.size() * 9 / 10];
}

// How many of the first rows leave a gap around `gutter`.
size_t RowsAround(std::span<const Row> rows, float gutter) {
  const auto crosses = [&](const Item& item) {
    return item.bounds.low.x <= gutter && item.bounds.high.x >= gutter;
  };
  return std::ranges::find_if(rows,
                              [&](const Row& row) {
                                return std::ranges::any_of(row, crosses);
                              }) -
         rows.begin();
}

// The gutter between two columns of prose that start at the first row, and the
// number of their rows, which is 0 if there are no such columns.
std::pair<float, size_t> FindGutter(std::span<const Row> rows) {
  // The lines of two columns need not be level, so the next row counts too.
  std::vector<float> gutters;
  for (const Row& row : rows.first(std::min<size_t>(2, rows.size())))
    for (const Item& item : row)
      gutters.push_back(item.bounds.low.x - item.height / 4);
  std::ranges::sort(gutters);
  for (const float gutter : gutters) {
    const auto block = rows.first(RowsAround(rows, gutter));
    if (IsProse(block, gutter, true) && IsProse(block, gutter, false))
      return {gutter, block.size()};
  }
  return {0, 0};
}

void Order(std::vector<Item> items, int columns, std::vector<size_t>& order) {
  const std::vector<Row> all = ToRows(std::move(items));
  for (std::span<const Row> rows = all; !rows.empty();) {
    const auto [gutter, count] =
        columns < kMostColumns ? FindGutter(rows) : std::pair<float, size_t>();
    if (count == 0) {
      for (const Item& item : rows[0]) order.push_back(item.line);
      rows = rows.subspan(1);
      continue;
    }
    std::vector<Item> sides[2];
    for (const Row& row : rows.first(count))
      for (const Item& item : row)
        sides[item.bounds.low.x > gutter ? 1 : 0].push_back(item);
    for (std::vector<Item>& side : sides)
      Order(std::move(side), columns + 1, order);
    rows = rows.subspan(count);
  }
}

}  // namespace

Point MainAxis(const std::vector<RotatedRect>& lines) {
  // Each long line votes for its angle, and the median resists stray ones.
  std::vector<std::pair<float, float>> votes[2];
  float totals[2] = {};
  for (const RotatedRect& line : lines) {
    const Point d = line.direction;
    const int is_upright = std::abs(d.y) > std::abs(d.x) ? 1 : 0;
    const float excess = line.length / line.height - kOneSymbol;
    if (excess <= 0) continue;
    const float weight = excess * line.length;
    votes[is_upright].emplace_back(is_upright != 0 ? d.x / d.y : d.y / d.x,
                                   weight);
    totals[is_upright] += weight;
  }
  const int is_upright = totals[1] > totals[0] ? 1 : 0;
  std::ranges::sort(votes[is_upright]);
  float sum = 0;
  for (const auto& [slope, weight] : votes[is_upright]) {
    if ((sum += weight) < totals[is_upright] / 2) continue;
    const Point axis = is_upright != 0 ? Point{slope, 1} : Point{1, slope};
    return 1 / Length(axis) * axis;
  }
  return {1, 0};
}

void SortForReading(std::vector<TextLine>& lines, Point direction) {
  std::vector<Item> items = ToItems(lines, direction);
  if (std::ranges::none_of(items, IsLong)) {
    constexpr float kStep = 0.008F;
    size_t fewest = ToRows(items).size();
    for (const int steps : {1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6}) {
      std::vector<Item> tilted =
          ToItems(lines, direction + kStep * steps * Clockwise(direction));
      if (const size_t rows = ToRows(tilted).size(); rows < fewest) {
        fewest = rows;
        items = std::move(tilted);
      }
    }
  }
  std::vector<size_t> order;
  Order(std::move(items), 1, order);
  std::vector<TextLine> sorted;
  for (const size_t line : order) sorted.push_back(std::move(lines[line]));
  lines = std::move(sorted);
}

}  // namespace paddle_ops::vision

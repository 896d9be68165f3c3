#include "paddle_ops/vision/text/text_map.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace paddle_ops::vision {
namespace {

// Pixels of one row, from `begin` to before `end`, in a union-find forest.
struct Run {
  int y;
  int begin;
  int end;
  size_t parent;
};

size_t RootOf(std::vector<Run>& runs, size_t run) {
  while (runs[run].parent != run)
    run = runs[run].parent = runs[runs[run].parent].parent;
  return run;
}

// Runs that touch, also at a corner, get the same root, which is their first.
std::vector<Run> JoinRuns(const TextMap& map, int level) {
  const auto is_text = [level](uint8_t value) { return value > level; };
  std::vector<Run> runs;
  size_t above = 0;
  for (int y = 0; y < map.height; ++y) {
    const uint8_t* const row = map.row(y);
    const uint8_t* const stop = row + map.width;
    const size_t first = runs.size();
    for (const uint8_t* at = row;
         (at = std::find_if(at, stop, is_text)) != stop;) {
      const int begin = static_cast<int>(at - row);
      at = std::find_if_not(at, stop, is_text);
      const int end = static_cast<int>(at - row);
      runs.push_back({y, begin, end, runs.size()});
      while (above < first && runs[above].end < begin) ++above;
      for (size_t other = above; other < first && runs[other].begin <= end;
           ++other) {
        const size_t a = RootOf(runs, other);
        const size_t b = RootOf(runs, runs.size() - 1);
        runs[std::max(a, b)].parent = std::min(a, b);
      }
    }
    above = first;
  }
  return runs;
}

float MeanInside(const TextMap& map, const RotatedRect& rect) {
  const Point down = Clockwise(rect.direction);
  const Point corner = rect.Corners()[0];
  const int columns = static_cast<int>(std::lround(rect.length)) + 1;
  const int rows = static_cast<int>(std::lround(rect.height)) + 1;
  int64_t sum = 0;
  for (int j = 0; j < rows; ++j) {
    for (int i = 0; i < columns; ++i) {
      const Point at = corner + i * rect.direction + j * down;
      sum += map.row(std::clamp(
          static_cast<int>(at.y), 0,
          map.height -
              1))[std::clamp(static_cast<int>(at.x), 0, map.width - 1)];
    }
  }
  return static_cast<float>(sum / (255.0 * columns * rows));
}

}  // namespace

std::vector<Core> FindCores(const TextMap& map, float threshold) {
  std::vector<Run> runs = JoinRuns(map, static_cast<int>(255 * threshold));
  std::vector<std::vector<Point>> outlines;
  std::vector<size_t> outline_of_root(runs.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    const size_t root = RootOf(runs, i);
    if (root == i) {
      outline_of_root[i] = outlines.size();
      outlines.emplace_back();
    }
    const Run& run = runs[i];
    std::vector<Point>& outline = outlines[outline_of_root[root]];
    outline.push_back({run.begin + 0.5F, run.y + 0.5F});
    outline.push_back({run.end - 0.5F, run.y + 0.5F});
  }
  std::vector<Core> cores;
  for (std::vector<Point>& outline : outlines) {
    const RotatedRect rect = SmallestRect(std::move(outline));
    cores.push_back({rect, MeanInside(map, rect)});
  }
  return cores;
}

}  // namespace paddle_ops::vision

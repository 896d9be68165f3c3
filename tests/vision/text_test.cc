#include <algorithm>
#include <cmath>
#include <vector>

#include "paddle_ops/vision/text/crop.h"
#include "paddle_ops/vision/text/ctc.h"
#include "paddle_ops/vision/text/reading_order.h"
#include "paddle_ops/vision/text/text_map.h"
#include "tests/support/support.h"

namespace paddle_ops::vision {
namespace {

TEST(Geometry, TheSmallestRectOfARectsPointsIsThatRect) {
  std::mt19937 random(5);
  std::uniform_real_distribution<float> unit(0, 1);
  for (int turn = 0; turn < 200; ++turn) {
    const float angle = 7 * unit(random);
    const RotatedRect rect{{500 * unit(random), 500 * unit(random)},
                           {std::cos(angle), std::sin(angle)},
                           30 + 100 * unit(random),
                           5 + 20 * unit(random)};
    const Quad corners = rect.Corners();
    std::vector<Point> points(corners.begin(), corners.end());
    for (const Point corner : corners)
      points.push_back(corner + unit(random) * (rect.centre - corner));
    std::ranges::shuffle(points, random);
    const RotatedRect found = SmallestRect(points);
    EXPECT_NEAR(Length(found.centre - rect.centre), 0, 0.01);
    EXPECT_NEAR(found.length, rect.length, 0.01);
    EXPECT_NEAR(found.height, rect.height, 0.01);
  }
}

TEST(Cores, RegionsThatTouchAreOne) {
  const Strings rows = {"#...#.....", "#...#..###", "#####.....", ".....#...."};
  TextMap map(10, 4);
  for (int y = 0; y < 4; ++y)
    for (int x = 0; x < 10; ++x) map.row(y)[x] = rows[y][x] == '#' ? 204 : 0;
  const std::vector<Core> cores = FindCores(map, 0.3F);
  ASSERT_EQ(cores.size(), 2);
  EXPECT_TRUE(cores[0].rect.Contains({5.5F, 3.5F}, 0.01F));
  EXPECT_FLOAT_EQ(cores[1].rect.length, 2);
  EXPECT_FLOAT_EQ(cores[1].score, 0.8F);
  EXPECT_TRUE(FindCores(map, 0.9F).empty());
}

TEST(Margins, StopShortOfTheNextLineButNotOfTheNextColumn) {
  const RotatedRect line{{100, 100}, {1, 0}, 200, 20};
  const auto height_beside = [&](Point centre) {
    const RotatedRect lines[] = {line, {centre, {1, 0}, 200, 20}};
    return WithMargins(line, lines).rect.height;
  };
  const float alone = height_beside({100, 900});
  EXPECT_GT(alone, line.height);
  EXPECT_EQ(height_beside({320, 120}), alone);
  EXPECT_LT(height_beside({100, 120}), alone);
  EXPECT_GT(height_beside({100, 120}), line.height);
}

TextLine Decoded(const Ints& best, const Strings& classes) {
  std::vector<Frame> frames;
  for (const int64_t id : best)
    frames.push_back(
        {id, id == 0 ? 0.1F : 0.9F, (frames.size() + 0.5F) / best.size()});
  return DecodeCtc(frames, classes);
}

TEST(Ctc, RepeatsMergeUnlessABlankPartsThem) {
  const TextLine line =
      Decoded({3, 1, 1, 0, 1, 3, 2, 0, 3}, {"", "a", "中", " "});
  EXPECT_EQ(line.text, "aa 中");
  EXPECT_FLOAT_EQ(line.score, 0.9F);
  ASSERT_EQ(line.words.size(), 2);
  EXPECT_LT(line.words[0].end, line.words[1].begin);
  EXPECT_EQ(Decoded({0, 0}, {""}).text, "");
}

TEST(Ctc, ALineIsCertainIfEachSymbolIsInSomeFrame) {
  std::vector<Frame> frames = {{1, 0.6F}, {1, 1}, {0, 0.5F}, {1, 1}};
  EXPECT_FLOAT_EQ(DecodeCtc(frames, {"", "a"}).score, 0.8F);
  EXPECT_TRUE(DecodeCtc(frames, {"", "a"}).is_certain);
  frames.back().probability = 0.9F;
  EXPECT_FALSE(DecodeCtc(frames, {"", "a"}).is_certain);
}

TEST(Ctc, AScriptThatRunsLeftwardsComesAsItIsTyped) {
  EXPECT_EQ(
      Decoded({1, 2, 5, 3, 4}, {"", "1", "2", "\u05D1", "\u05D0", " "}).text,
      "\u05D0\u05D1 12");
}

TEST(Ctc, TheLikeliestClassIsFoundAnywhere) {
  for (int best = 0; best < 37; ++best) {
    std::vector<float> probabilities(37, 0.01F);
    probabilities[best] = 0.6F;
    EXPECT_EQ(Likeliest(probabilities, 0).best, best);
  }
}

// Five rows of two cells, named by their column and their row.
std::string OrderOf(float right_length, Point direction) {
  std::vector<TextLine> lines;
  for (int row = 4; row >= 0; --row) {
    for (const bool is_right : {true, false}) {
      const float length = is_right ? right_length : 400;
      const Point centre = ((is_right ? 450 : 0) + length / 2) * direction +
                           30 * row * Clockwise(direction);
      lines.push_back(
          {.text = StrCat(is_right ? "R" : "L", row),
           .box = RotatedRect{centre, direction, length, 20}.Corners()});
    }
  }
  SortForReading(lines, direction);
  std::string order;
  for (const TextLine& line : lines) order += line.text;
  return order;
}

TEST(ReadingOrder, ProseGoesByColumnsAndATableByRows) {
  for (const Point direction : {Point{1, 0}, {0.96F, 0.28F}, {0, 1}, {-1, 0}}) {
    EXPECT_EQ(OrderOf(400, direction), "L0L1L2L3L4R0R1R2R3R4");
    EXPECT_EQ(OrderOf(60, direction), "L0R0L1R1L2R2L3R3L4R4");
  }
}

}  // namespace
}  // namespace paddle_ops::vision

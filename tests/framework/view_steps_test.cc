#include "paddle_ops/operators/tensor/view_steps.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

// The offsets of a view's elements, in row-major order.
Ints OffsetsOf(const StridedView& view) {
  const compute::StridedLoop<1> loop(view.shape, {view.strides});
  Ints offsets;
  for (int64_t i = 0; i < loop.size(); ++i)
    offsets.push_back(view.offset + loop.At(i)[0]);
  return offsets;
}

TEST(ViewSteps, AReshapeKeepsTheOrderOfElementsOrIsRefused) {
  std::mt19937 random(1);
  int taken = 0;
  constexpr int kTrials = 2000;
  for (int trial = 0; trial < kTrials; ++trial) {
    Ints dims = {1, 2, 3, 4, 6};
    std::ranges::shuffle(dims, random);
    StridedView view{Shape(dims)};
    Ints axes = {0, 1, 2, 3, 4};
    std::swap(axes[random() % 5], axes[random() % 5]);
    ASSERT_TRUE(view.Apply({ViewStep::Kind::kTranspose, axes}));
    ASSERT_TRUE(view.Apply({ViewStep::Kind::kSlice, {trial % 5, 0, 3}}));
    const Ints before = OffsetsOf(view);
    Ints target;
    for (int64_t left = std::ssize(before); target.size() < 4;)
      left /= target.emplace_back(
          std::gcd(left, static_cast<int64_t>(1 + random() % 12)));
    target.push_back(-1);
    if (!view.Apply({ViewStep::Kind::kReshape, target})) continue;
    ++taken;
    ASSERT_EQ(OffsetsOf(view), before) << trial;
  }
  EXPECT_GT(taken, 0);
  EXPECT_LT(taken, kTrials);
}

TEST(ViewSteps, RefusesWhatDoesNotFit) {
  for (const char* text :
       {"reshape 5 -1", "reshape -1 -1", "reshape 2 6 0", "reshape 2 3",
        "transpose 0 0", "transpose 1 0 2", "slice 2 0 1", "slice 1 6 7",
        "part 1 0 4", "part 1 3 3", "section 1 0 2 3", "drop 0"})
    EXPECT_FALSE(StridedView({2, 6}).Apply(ViewStep::Parse(text))) << text;
}

TEST(ViewSteps, SurviveBeingText) {
  const ViewStep step{ViewStep::Kind::kSection, {-1, 1, 2, 4}};
  StridedView view({2, 6});
  ASSERT_TRUE(view.Apply(ViewStep::Parse(step.Text())));
  EXPECT_EQ(OffsetsOf(view), (Ints{2, 3, 4, 5, 8, 9, 10, 11}));
  EXPECT_TRUE(Throws([] { ViewStep::Parse("slice x"); }, {"not a view"}));
}

}  // namespace
}  // namespace paddle_ops

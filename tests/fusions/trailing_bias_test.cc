#include <random>
#include <vector>

#include "tests/support/fusions.h"

namespace paddle_ops {
namespace {

class TrailingBias : public testing::Test {
 protected:
  // Two layers as Paddle 2.4 writes them, with a residual.
  static std::vector<OpDesc> Layers(int axis) {
    return {Op("matmul_v2", "X=x Y=w", "Out=a"),
            Op("elementwise_add", "X=a Y=b", "Out=biased", {{"axis", axis}}),
            Op("gelu", "X=biased", "Out=hidden"),
            Op("matmul_v2", "X=hidden Y=w", "Out=c"),
            Op("elementwise_add", "X=c Y=b", "Out=d", {{"axis", axis}}),
            Op("elementwise_add", "X=d Y=x", "Out=y")};
  }

  std::mt19937 random_{3};
  const ParameterMap constants_ = {{"w", RandomFloats({4, 4}, random_)},
                                   {"b", RandomFloats({4}, random_)}};
};

TEST_F(TrailingBias, FusesWithNoCheckAfterAReshape) {
  std::vector<OpDesc> ops = Layers(2);
  ops.insert(ops.begin(),
             Op("reshape2", "X=flat", "Out=x", {{"shape", Ints{-1, 3, 4}}}));
  EXPECT_EQ(StepsAfterPasses(ops, {{"flat", RandomFloats({24}, random_)}}, "y",
                             constants_),
            (StepCounts{{"reshape2", 1}, {"@fused_linear", 2}}));
}

TEST_F(TrailingBias, StaysIfItIsAlongAnotherAxis) {
  EXPECT_EQ(
      StepsAfterPasses(Layers(2), {{"x", RandomFloats({2, 3, 4, 4}, random_)}},
                       "y", constants_)["elementwise_add"],
      3);
}

TEST_F(TrailingBias, ChecksADeclaredRankThatItTrusts) {
  Program program = MainBlock(Layers(2));
  program.blocks[0].vars.push_back({.name = "x", .dims = Ints{-1, -1, 4}});
  Predictor predictor(WithPorts(program, "x", "y", constants_));
  predictor.SetInput("x", RandomFloats({2, 3, 4, 4}, random_));
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"declares rank 3"}));

  StepCounts steps = StepsAfterPasses(
      Layers(2), {{"x", RandomFloats({2, 3, 4}, random_)}}, "y", constants_);
  EXPECT_GT(steps.erase("@require_rank"), 0);
  // A product does not take a fed value as its residual.
  EXPECT_EQ(steps, (StepCounts{{"@fused_linear", 2}, {"elementwise_add", 1}}));
}

}  // namespace
}  // namespace paddle_ops

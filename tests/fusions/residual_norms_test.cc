#include <random>
#include <string>
#include <vector>

#include "tests/support/fusions.h"

namespace paddle_ops {
namespace {

StepCounts NormSteps(const Shape& x, const Shape& residual,
                     const std::string& fetches,
                     const std::vector<OpDesc>& between = {}) {
  std::mt19937 random(3);
  std::vector<OpDesc> ops = {Op("sin", "X=x", "Out=a"),
                             Op("cos", "X=r", "Out=b"),
                             Op("elementwise_add", "X=a Y=b", "Out=sum")};
  ops.insert(ops.end(), between.begin(), between.end());
  ops.push_back(Op("layer_norm", "X=sum Scale=w Bias=bias", "Y=y",
                   {{"begin_norm_axis", 2}, {"epsilon", 0.25F}}));
  return StepsAfterPasses(
      ops,
      {{"x", RandomFloats(x, random)}, {"r", RandomFloats(residual, random)}},
      fetches,
      {{"w", RandomFloats({19}, random)},
       {"bias", RandomFloats({19}, random)}});
}

const StepCounts kOneNorm = {{"@add_layer_norm", 1}, {"cos", 1}, {"sin", 1}};

TEST(ResidualNorms, AreOneStepWhetherOrNotTheSumIsKept) {
  for (const char* fetches : {"y", "y,sum"}) {
    EXPECT_EQ(NormSteps({2, 5, 19}, {2, 5, 19}, fetches), kOneNorm);
    EXPECT_EQ(NormSteps({2, 5, 19}, {5, 19}, fetches), kOneNorm);
    EXPECT_EQ(NormSteps({2, 1, 1}, {5, 19}, fetches), kOneNorm);
    EXPECT_EQ(NormSteps({0, 5, 19}, {0, 5, 19}, fetches), kOneNorm);
  }
}

TEST(ResidualNorms, GiveTheSumToEarlierReadersAndSeeItOverwritten) {
  const Shape shape = {2, 5, 19};
  EXPECT_EQ(NormSteps(shape, shape, "y,z",
                      {Op("tanh", "X=sum", "Out=z")})["@add_layer_norm"],
            1);
  EXPECT_EQ(NormSteps(shape, shape, "y",
                      {Op("tanh", "X=sum", "Out=sum")})["@add_layer_norm"],
            0);
}

}  // namespace
}  // namespace paddle_ops

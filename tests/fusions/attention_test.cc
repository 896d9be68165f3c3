#include <limits>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/fusions.h"

namespace paddle_ops {
namespace {

const StepCounts kOneStep = {{"@attention", 1}};

OpDesc Transpose(const std::string& from, const std::string& to,
                 const Ints& axes) {
  return Op("transpose2", "X=" + from, "Out=" + to, {{"axis", axes}});
}

class AttentionFusion : public testing::Test {
 protected:
  std::map<std::string, Tensor> Inputs(
      const std::map<std::string, Shape>& shapes) {
    std::map<std::string, Tensor> inputs;
    for (const auto& [name, shape] : shapes)
      inputs[name] = RandomFloats(shape, random_);
    return inputs;
  }

  const std::vector<OpDesc> masked_ = {
      Op("matmul_v2", "X=q Y=k", "Out=scores", {{"trans_y", true}}),
      Op("elementwise_add", "X=scores Y=mask", "Out=masked"),
      Op("softmax", "X=masked", "Out=weights"),
      Op("matmul_v2", "X=weights Y=v", "Out=y")};
  std::mt19937 random_{5};
};

TEST_F(AttentionFusion, TakesBertsHeadsInPlace) {
  const std::vector<OpDesc> ops = {
      Transpose("q", "qt", {0, 2, 1, 3}),
      Transpose("k", "kt", {0, 2, 1, 3}),
      Transpose("v", "vt", {0, 2, 1, 3}),
      Op("scale", "X=qt", "Out=qs", {{"scale", 0.25}}),
      Op("matmul_v2", "X=qs Y=kt", "Out=scores", {{"trans_y", true}}),
      Op("elementwise_add", "X=scores Y=mask", "Out=masked"),
      Op("softmax", "X=masked", "Out=weights"),
      Op("dropout", "X=weights", "Out=kept",
         {{"is_test", true}, {"dropout_implementation", "upscale_in_train"}}),
      Op("matmul_v2", "X=kept Y=vt", "Out=mixed"),
      Transpose("mixed", "y", {0, 2, 1, 3})};
  // The longest is shared out over threads, and the shortest is a decoder's
  // step.
  for (const int64_t queries : {1, 7, 130})
    EXPECT_EQ(StepsAfterPasses(ops,
                               Inputs({{"q", {1, queries, 3, 16}},
                                       {"k", {1, 21, 3, 16}},
                                       {"v", {1, 21, 3, 10}},
                                       {"mask", {1, 1, 1, 21}}}),
                               "y"),
              kOneStep);
}

TEST_F(AttentionFusion, TakesTransposedKeysADivisorAndTwoBiases) {
  const std::vector<OpDesc> ops = {
      Transpose("k", "kt", {0, 1, 3, 2}),
      Op("matmul", "X=q Y=kt", "Out=scores", {{"alpha", 0.5F}}),
      Op("elementwise_div", "X=scores Y=root", "Out=scaled"),
      Op("elementwise_add", "X=bias Y=scaled", "Out=biased"),
      Op("elementwise_add", "X=biased Y=mask", "Out=masked"),
      Op("softmax", "X=masked", "Out=weights", {{"axis", 3}}),
      Op("matmul", "X=weights Y=v", "Out=y")};
  // All heads share their keys and values.
  EXPECT_EQ(StepsAfterPasses(ops,
                             Inputs({{"q", {2, 3, 5, 4}},
                                     {"k", {2, 1, 6, 4}},
                                     {"v", {2, 1, 6, 4}},
                                     {"bias", {3, 5, 6}},
                                     {"mask", {2, 1, 5, 1}}}),
                             "y", {{"root", Floats({1}, {3})}}),
            kOneStep);
}

// Swin adds a bias for each head, and then a mask for each window.
std::vector<OpDesc> WindowOps(const Ints& grouped, const Ints& restored) {
  return {Op("matmul_v2", "X=q Y=k", "Out=scores", {{"trans_y", true}}),
          Op("elementwise_add", "X=scores Y=bias", "Out=biased"),
          Op("reshape2", "X=biased", "Out=grouped", {{"shape", grouped}}),
          Op("elementwise_add", "X=grouped Y=mask", "Out=masked"),
          Op("reshape2", "X=masked", "Out=restored", {{"shape", restored}}),
          Op("softmax", "X=restored", "Out=weights"),
          Op("matmul_v2", "X=weights Y=v", "Out=y")};
}

class WindowFusion : public AttentionFusion {
 protected:
  // Two pictures of three windows, with two heads of four tokens.
  std::map<std::string, Tensor> Windows(const Shape& mask,
                                        const Shape& values = {6, 2, 4, 5}) {
    return Inputs({{"q", {6, 2, 4, 5}},
                   {"k", {6, 2, 4, 5}},
                   {"v", values},
                   {"bias", {1, 2, 4, 4}},
                   {"mask", mask}});
  }
};

TEST_F(WindowFusion, TakesAMaskBetweenTwoReshapes) {
  for (const Shape& mask :
       {Shape{1, 3, 1, 4, 4}, Shape{2, 1, 2, 1, 4}, Shape{4}})
    EXPECT_EQ(StepsAfterPasses(WindowOps({-1, 3, 2, 4, 4}, {-1, 2, 4, 4}),
                               Windows(mask), "y"),
              kOneStep);
}

// A fallback counts as the same step, but would hold 8 MB of scores.
TEST_F(WindowFusion, NeverHoldsAllTheScores) {
  const Model model = WithPorts(
      MainBlock(WindowOps({-1, 2, 1, 1024, 1024}, {-1, 1, 1024, 1024})),
      "q,k,v,bias,mask", "y");
  Predictor plain(model, {.optimize = false});
  Predictor limited(model, {.threads = 1, .memory_limit = 4 << 20});
  const Shape operand = {2, 1, 1024, 4};
  const auto inputs = Inputs({{"q", operand},
                              {"k", operand},
                              {"v", operand},
                              {"bias", {1024}},
                              {"mask", {2, 1, 1, 1024}}});
  for (Predictor* predictor : {&plain, &limited}) {
    for (const auto& [name, tensor] : inputs) predictor->SetInput(name, tensor);
    predictor->Run();
  }
  EXPECT_TRUE(Matches(limited.Output(0), plain.Output(0), 1e-5));
}

TEST_F(WindowFusion, TakesACountOfPicturesThatIsComputed) {
  ParameterMap constants;
  for (const auto& [name, extent] :
       {std::pair("two", 2), {"three", 3}, {"four", 4}})
    constants[name] = Longs({}, {extent});
  auto inputs = Windows({1, 3, 1, 4, 4});
  inputs["n"] = Longs({}, {2});
  std::vector<OpDesc> ops = WindowOps({}, {-1, 2, 4, 4});
  ops[2] = Op("reshape2", "X=biased ShapeTensor=n,three,two,four,four",
              "Out=grouped");
  EXPECT_EQ(StepsAfterPasses(ops, inputs, "y", constants), kOneStep);

  ops[2] = Op("reshape2", "X=biased Shape=dims", "Out=grouped");
  ops.insert(ops.begin(), Op("stack", "X=n,three,two,four,four", "Y=dims"));
  EXPECT_EQ(StepsAfterPasses(ops, inputs, "y", constants), kOneStep);

  // With an inferred dim, the computed one decides how the mask repeats.
  constants["three"] = Longs({}, {-1});
  EXPECT_FALSE(
      StepsAfterPasses(ops, inputs, "y", constants).contains("@attention"));
}

TEST_F(WindowFusion, FallsBackIfTheReshapesDoMoreThanGroupHeads) {
  EXPECT_EQ(StepsAfterPasses(WindowOps({-1, 3, 2, 2, 8}, {-1, 2, 4, 4}),
                             Windows({3, 1, 2, 8}), "y"),
            kOneStep);
  EXPECT_EQ(StepsAfterPasses(WindowOps({-1, 3, 2, 4, 4}, {-1, 2, 2, 8}),
                             Windows({3, 1, 4, 4}, {6, 2, 8, 5}), "y"),
            kOneStep);
  // The mask makes the scores larger.
  EXPECT_EQ(StepsAfterPasses(WindowOps({1, 6, 2, 4, 4}, {-1, 6, 2, 4, 4}),
                             Windows({3, 1, 1, 4, 4}), "y"),
            kOneStep);
}

TEST_F(WindowFusion, StaysIfTheGroupedScoresAreFetched) {
  EXPECT_FALSE(StepsAfterPasses(WindowOps({-1, 3, 2, 4, 4}, {-1, 2, 4, 4}),
                                Windows({3, 1, 4, 4}), "y,grouped")
                   .contains("@attention"));
}

TEST_F(AttentionFusion, FallsBackOnShapesThatItDoesNotTake) {
  using Shapes = std::map<std::string, Shape>;
  for (const Shapes& shapes : std::vector<Shapes>{
           {{"q", {5, 4}}, {"k", {6, 4}}, {"v", {6, 2}}, {"mask", {3, 5, 6}}},
           {{"q", {1, 5, 4}}, {"k", {3, 6, 4}}, {"v", {6, 2}}, {"mask", {6}}},
           {{"q", {4}}, {"k", {6, 4}}, {"v", {6}}, {"mask", {6}}},
           {{"q", {0, 4}}, {"k", {6, 4}}, {"v", {6, 2}}, {"mask", {6}}}})
    EXPECT_EQ(StepsAfterPasses(masked_, Inputs(shapes), "y"), kOneStep);

  auto inputs =
      Inputs({{"q", {6, 4}}, {"k", {6, 4}}, {"v", {6, 2}}, {"mask", {6}}});
  std::vector<OpDesc> down_columns = masked_;
  down_columns[2].attrs["axis"] = 0;
  EXPECT_EQ(StepsAfterPasses(down_columns, inputs, "y"), kOneStep);
  for (auto& [name, tensor] : inputs) tensor = tensor.Cast(DType::kFloat64);
  EXPECT_EQ(StepsAfterPasses(masked_, inputs, "y"), kOneStep);
}

TEST_F(AttentionFusion, AQueryWithEveryKeyMaskedGivesNan) {
  constexpr float kHidden = -std::numeric_limits<float>::infinity();
  auto inputs = Inputs({{"q", {2, 4}}, {"k", {2, 4}}, {"v", {2, 3}}});
  inputs["mask"] = Floats({2, 2}, {kHidden, kHidden, 0, kHidden});
  EXPECT_EQ(StepsAfterPasses(masked_, inputs, "y"), kOneStep);
}

TEST_F(AttentionFusion, LeavesAScalingThatKeepsTheProductFinite) {
  auto inputs = Inputs({{"v", {1, 2}}, {"mask", {1}}});
  inputs["large"] = inputs["k"] = Floats({1, 1}, {1e20F});
  std::vector<OpDesc> ops = masked_;
  ops.insert(ops.begin(), Op("scale", "X=large", "Out=q", {{"scale", 1e-20}}));
  EXPECT_EQ(StepsAfterPasses(ops, inputs, "y"),
            (StepCounts{{"@attention", 1}, {"scale", 1}}));
}

TEST_F(AttentionFusion, StaysIfTheWeightsAreFetchedOrTheMaskIsScaled) {
  const auto inputs =
      Inputs({{"q", {5, 4}}, {"k", {6, 4}}, {"v", {6, 2}}, {"mask", {6}}});
  EXPECT_FALSE(
      StepsAfterPasses(masked_, inputs, "y,weights").contains("@attention"));
  std::vector<OpDesc> ops = masked_;
  ops.insert(ops.begin() + 2,
             Op("scale", "X=masked", "Out=masked", {{"scale", 2.0}}));
  EXPECT_FALSE(StepsAfterPasses(ops, inputs, "y").contains("@attention"));
}

}  // namespace
}  // namespace paddle_ops

// No recorded answer can check a draw, so these check its distribution. Each
// bound is more than eight deviations wide.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

constexpr int64_t kDraws = 40000;

Reals Draw(const OpDesc& op, const Tensor& x = Floats({1}, {0})) {
  Scope scope;
  scope.Var("x") = x;
  scope.Var("p") = Floats({kDraws}, std::vector(kDraws, 0.25F));
  scope.Var("y");
  Executor(MainBlock({op})).Run(scope);
  return ValuesOf(scope, "y");
}

Tensor Repeated(const std::vector<float>& row) {
  std::vector<float> values;
  for (int64_t i = 0; i < kDraws; ++i)
    values.insert(values.end(), row.begin(), row.end());
  return Floats(
      row.size() == 1 ? Shape{kDraws} : Shape{kDraws, std::ssize(row)}, values);
}

// The mean of values[first], values[first + step] and so on.
double Mean(const Reals& values, size_t first = 0, size_t step = 1) {
  double sum = 0;
  for (size_t i = first; i < values.size(); i += step) sum += values[i];
  return sum * static_cast<double>(step) / static_cast<double>(values.size());
}

TEST(Draws, HaveTheMeansOfTheirDistributions) {
  EXPECT_NEAR(Mean(Draw(Op("bernoulli", "X=x", "Out=y"), Repeated({0.3F}))),
              0.3, 0.02);
  EXPECT_NEAR(Mean(Draw(Op("poisson", "X=x", "Out=y"), Repeated({4}))), 4, 0.1);
  EXPECT_NEAR(
      Mean(Draw(Op("standard_gamma", "X=x", "Out=y"), Repeated({2.5F}))), 2.5,
      0.1);
  EXPECT_NEAR(Mean(Draw(Op("binomial", "X=x prob=p", "Out=y"), Repeated({12}))),
              3, 0.1);
}

TEST(Draws, OfIntegersCoverTheirRangeAndFollowASeed) {
  const OpDesc op =
      Op("randint", "", "Out=y",
         {{"shape", Ints{kDraws}}, {"low", -2}, {"high", 3}, {"seed", 7}});
  const Reals values = Draw(op);
  EXPECT_EQ(std::ranges::min(values), -2);
  EXPECT_EQ(std::ranges::max(values), 2);
  EXPECT_NEAR(Mean(values), 0, 0.1);
  EXPECT_EQ(Draw(op), values);

  const Reals order = Draw(Op("randperm", "", "Out=y", {{"n", 100}}));
  Reals sorted(100);
  std::iota(sorted.begin(), sorted.end(), 0);
  EXPECT_TRUE(std::ranges::is_permutation(order, sorted));
  EXPECT_NE(order, sorted);
}

TEST(Draws, RepeatAsASequenceWithTheHostsSeed) {
  const Model model = WithPorts(MainBlock({Op("bernoulli", "X=x", "Out=y"),
                                           Op("bernoulli", "X=x", "Out=z")}),
                                "x", "y,z");
  const auto sequence = [&](uint64_t seed) {
    Predictor predictor(model, {.seed = seed});
    predictor.SetInput("x", Floats({128}, std::vector(128, 0.5F)));
    std::vector<Reals> draws;
    for (int run = 0; run < 2; ++run) {
      predictor.Run();
      for (const size_t i : {0, 1})
        draws.push_back(predictor.Output(i).ToVector<double>());
    }
    return draws;
  };
  const std::vector<Reals> draws = sequence(5);
  EXPECT_EQ(std::set(draws.begin(), draws.end()).size(), 4);
  EXPECT_EQ(sequence(5), draws);
  EXPECT_NE(sequence(6), draws);
  EXPECT_NE(sequence(0), sequence(0));
}

TEST(Draws, OfClassesFollowTheWeights) {
  const Tensor weights = Repeated({1, 0, 3});
  for (const bool replacement : {false, true}) {
    const Reals classes =
        Draw(Op("multinomial", "X=x", "Out=y",
                {{"num_samples", 2}, {"replacement", replacement}}),
             weights);
    EXPECT_EQ(std::ranges::count(classes, 1), 0);
    EXPECT_NEAR(Mean(classes, 0, 2), 1.5, 0.04);
    EXPECT_NEAR(Mean(classes, 1, 2), replacement ? 1.5 : 0.5, 0.04);
  }
  const Tensor logits = Repeated({0, std::log(3.0F)});
  EXPECT_NEAR(
      Mean(Draw(Op("gumbel_softmax", "X=x", "Out=y", {{"hard", true}}), logits),
           1, 2),
      0.75, 0.02);
  EXPECT_NEAR(Mean(Draw(Op("gumbel_softmax", "X=x", "Out=y"), logits)), 0.5,
              1e-6);
}

TEST(Draws, TopPKeepsTheLikeliestClassesThatReachTheShare) {
  // A share of 0.25 needs the classes of 0.2 and 0.15.
  const Reals ids = Draw(Op("top_p_sampling", "x=x ps=p", "out=chance ids=y"),
                         Repeated({0.1, 0.15, 0.2, 0.05}));
  EXPECT_EQ(std::set(ids.begin(), ids.end()), (std::set{1.0, 2.0}));
  EXPECT_NEAR(Mean(ids), 1 + 0.2 / 0.35, 0.025);
  EXPECT_NEAR(Mean(Draw(Op("top_p_sampling", "x=x ps=p", "out=y ids=i",
                           {{"mode", "non-truncated"}}),
                        Repeated({0.25, 0.75}))),
              0.625, 0.01);
}

TEST(Draws, AComplexNormalValueSharesItsVarianceBetweenItsParts) {
  Scope scope;
  scope.Var("y");
  Executor(
      MainBlock({Op("gaussian_random", "", "Out=z",
                    {{"shape", Ints{kDraws}}, {"dtype", DType::kComplex64}}),
                 Op("imag", "X=z", "Out=part"),
                 Op("square", "X=part", "Out=y")}))
      .Run(scope);
  EXPECT_NEAR(Mean(ValuesOf(scope, "y")), 0.5, 0.03);
}

}  // namespace
}  // namespace paddle_ops

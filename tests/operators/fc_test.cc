// The case files run each input as the output too, which a fused bias refuses.

#include "tests/support/fusions.h"

namespace paddle_ops {
namespace {

TEST(FullyConnected, AddsItsBiasBeforeItsActivation) {
  Predictor predictor(WithPorts(
      MainBlock({Op("fc", "Input=x W=w Bias=b", "Out=y",
                    {{"activation_type", "relu"}})}),
      "x", "y",
      {{"w", Floats({2, 2}, {1, -1, 1, -1})}, {"b", Floats({2}, {10, 1})}}));
  predictor.SetInput("x", Floats({1, 1, 2}, {2, 3}));
  EXPECT_EQ(CountSteps(predictor), (StepCounts{{"@fused_linear", 1}}));
  EXPECT_TRUE(Matches(predictor.Output(0), Floats({1, 2}, {15, 0})));
}

}  // namespace
}  // namespace paddle_ops

// Singular vectors have no fixed signs, so no recorded answer can check them.

#include <random>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

TEST(Svd, ItsFactorsMultiplyBackToTheMatrix) {
  std::mt19937 random(1);
  Predictor predictor(WithPorts(
      MainBlock({Op("svd", "X=x", "U=u S=s VH=vh"),
                 Op("elementwise_mul", "X=u Y=s", "Out=scaled"),
                 Op("matmul_v2", "X=scaled Y=vh", "Out=y"),
                 Op("matmul_v2", "X=u Y=u", "Out=gram", {{"trans_x", true}})}),
      "x", "y,gram"));
  for (const Shape& shape : {Shape{5, 2}, Shape{2, 5}, Shape{2, 2}}) {
    const Tensor x = RandomFloats(shape, random);
    predictor.SetInput("x", x);
    predictor.Run();
    EXPECT_TRUE(Matches(predictor.Output(0), x, 1e-5));
    EXPECT_TRUE(
        Matches(predictor.Output(1), Floats({2, 2}, {1, 0, 0, 1}), 1e-5));
  }
}

}  // namespace
}  // namespace paddle_ops

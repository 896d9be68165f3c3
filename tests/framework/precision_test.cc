#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <random>

#include "paddle_ops/operators/compute/gemm/gemm_kernel.h"
#include "tests/support/fusions.h"

namespace paddle_ops {
namespace {

class Bfloat16Option : public testing::Test {
 protected:
  void TearDown() override { unsetenv("PADDLE_OPS_EMULATE_BFLOAT16"); }

  Predictor Ran(Precision precision) {
    Predictor predictor(model_, {.precision = precision});
    predictor.SetInput("x", x_);
    predictor.Run();
    return predictor;
  }

  std::mt19937 random_{4};
  Tensor x_ = RandomFloats({2, 3, 6, 17}, random_);
  Model model_ = WithPorts(
      MainBlock({Op("conv2d", "Input=x Filter=stem", "Output=a"),
                 Op("conv2d", "Input=a Filter=wide", "Output=b"),
                 Op("elementwise_add", "X=b Y=a", "Out=c"),
                 Op("matmul_v2", "X=c Y=upright", "Out=d"),
                 Op("matmul_v2", "X=d Y=turned", "Out=e", {{"trans_y", true}}),
                 Op("matmul_v2", "X=e Y=narrow", "Out=y")}),
      "x", "y",
      {{"stem", RandomFloats({16, 3, 1, 1}, random_)},
       {"wide", RandomFloats({16, 16, 1, 1}, random_)},
       {"upright", RandomFloats({17, 20}, random_)},
       {"turned", RandomFloats({18, 20}, random_)},
       {"narrow", RandomFloats({18, 2}, random_)}});
};

double RelativeError(const Tensor& got, const Tensor& want) {
  double error = 0;
  double norm = 0;
  for (int64_t i = 0; i < want.numel(); ++i) {
    error += std::pow(got.data<float>()[i] - want.data<float>()[i], 2);
    norm += std::pow(want.data<float>()[i], 2);
  }
  return std::sqrt(error / norm);
}

TEST_F(Bfloat16Option, RoundsTheWideLayersOnlyWhenAsked) {
  setenv("PADDLE_OPS_EMULATE_BFLOAT16", "1", 1);
  Predictor exact = Ran(Precision::kFloat32);
  Predictor rounded = Ran(Precision::kBfloat16);
  EXPECT_THAT(RelativeError(rounded.Output(0), exact.Output(0)),
              testing::AllOf(testing::Gt(1e-4), testing::Lt(1e-2)));
  EXPECT_EQ(CountSteps(exact)["@fused_linear"], 3);
  StepCounts steps = CountSteps(rounded);
  EXPECT_EQ(steps["@bfloat16_conv2d"], 1);
  EXPECT_EQ(steps["@bfloat16_linear"], 2);
  EXPECT_EQ(steps["@fused_linear"], 1);
}

TEST_F(Bfloat16Option, StaysInFloat32WithoutTheInstructions) {
  Predictor predictor = Ran(Precision::kBfloat16);
  EXPECT_EQ(CountSteps(predictor)["@bfloat16_linear"],
            compute::SupportedBfloat16Kernels().size() > 1 ? 2 : 0);
}

TEST(ParsePrecision, NamesTheChoices) {
  EXPECT_EQ(ParsePrecision("float32"), Precision::kFloat32);
  EXPECT_EQ(ParsePrecision("bfloat16"), Precision::kBfloat16);
  EXPECT_TRUE(Throws([] { ParsePrecision("half"); },
                     {"'half'", "float32, bfloat16 or float16"}));
}

}  // namespace
}  // namespace paddle_ops

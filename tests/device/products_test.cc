// Convolutions and products with their epilogues, on a device against the CPU.

#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/other_back_ends.h"

namespace paddle_ops {
namespace {

// A model from x to y, with an input for it.
struct Layers {
  void Add(const std::string& type, const std::string& inputs,
           const std::string& outputs, AttrMap attrs = {}) {
    ops.push_back(Op(type, inputs, outputs, std::move(attrs)));
  }
  // A second output makes these products not the last, which stay in float32.
  Model ToModel() const {
    std::vector<OpDesc> all = ops;
    all.push_back(Op("matmul_v2", "X=y Y=y", "Out=later", {{"trans_y", true}}));
    return WithPorts(MainBlock(all), "x", "y,later", weights);
  }

  std::vector<OpDesc> ops;
  ParameterMap weights;
  Tensor x;
};

class Products : public OnOtherBackEnds<> {
 protected:
  int64_t Draw(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % (most - least + 1));
  }
  // They keep a sum of `terms` products near 1.
  Tensor Weights(const Shape& shape, int64_t terms) {
    Tensor weights = RandomFloats(shape, random_);
    for (int64_t i = 0; i < weights.numel(); ++i)
      weights.mutable_data<float>()[i] /= std::sqrt(static_cast<float>(terms));
    return weights;
  }
  // From `product` to y. The residual is `other`, or its means, which
  // broadcast.
  void AddEpilogue(Layers& layers, const Shape& bias) {
    layers.weights["b"] = RandomFloats(bias, random_);
    const int64_t residual = Draw(0, 2);
    layers.Add("reduce_mean", "X=other", "Out=means",
               {{"dim", Ints{-1}}, {"keep_dim", true}});
    layers.Add("elementwise_add", "X=product Y=b",
               residual == 0 ? "Out=sum" : "Out=biased");
    if (residual > 0)
      layers.Add("elementwise_add",
                 residual == 1 ? "X=biased Y=other" : "X=biased Y=means",
                 "Out=sum");
    const Strings activations = {"assign", "relu", "hard_swish"};
    layers.Add(activations[Draw(0, 2)], "X=sum", "Out=active");
    // Otherwise the result would be an output, which is not in the arena.
    layers.Add("sin", "X=active", "Out=y");
  }

  Layers RandomConvolutions() {
    const bool transposed = Draw(0, 2) == 0;
    const bool channels_last = Draw(0, 3) == 0;
    const int64_t groups = Draw(1, 2);
    const int64_t in = groups * Draw(1, 3);
    const int64_t out = groups * Draw(1, 3);
    Layers layers;
    layers.x = RandomFloats(
        channels_last ? Shape{2, 7, 8, in} : Shape{2, in, 7, 8}, random_);
    const Shape filter{transposed ? in : out, (transposed ? out : in) / groups,
                       Draw(1, 3), Draw(1, 3)};
    const int64_t top = Draw(0, 1);
    const AttrMap attrs = {
        {"groups", groups},
        {"strides", Ints{Draw(1, 2), Draw(1, 2)}},
        {"dilations", Ints{Draw(1, 2), 1}},
        {"paddings", Ints{top, Draw(0, 3) == 0 ? 2 : top, 1, 1}},
        {"data_format", channels_last ? "NHWC" : "NCHW"}};
    for (const std::string name : {"other", "product"}) {
      layers.weights[name + "_w"] = Weights(filter, in * filter[2] * filter[3]);
      layers.Add(transposed ? "conv2d_transpose" : "conv2d",
                 StrCat("Input=x Filter=", name, "_w"), "Output=" + name,
                 attrs);
    }
    AddEpilogue(layers, channels_last ? Shape{out} : Shape{out, 1, 1});
    return layers;
  }

  Layers RandomLinears() {
    const int64_t depth = Draw(1, 9);
    const int64_t columns = Draw(1, 9);
    const bool transposes = Draw(0, 1) == 0;
    Layers layers;
    layers.x = RandomFloats({2, 3, depth}, random_);
    for (const std::string name : {"other", "product"}) {
      layers.weights[name + "_w"] = Weights(
          transposes ? Shape{columns, depth} : Shape{depth, columns}, depth);
      layers.Add("matmul_v2", StrCat("X=x Y=", name, "_w"), "Out=" + name,
                 {{"trans_y", transposes}});
    }
    AddEpilogue(layers, {columns});
    return layers;
  }

  // Later runs are in the arena, where a result may replace its residual.
  static void ExpectCpusResult(const Layers& layers, Precision precision,
                               double tolerance) {
    Options chosen = options();
    chosen.precision = precision;
    Predictor device(layers.ToModel(), chosen);
    Predictor cpu(layers.ToModel(), {.threads = 1, .optimize = false});
    for (Predictor* predictor : {&cpu, &device, &device, &device}) {
      predictor->SetInput("x", layers.x);
      predictor->Run();
      EXPECT_TRUE(Matches(predictor->Output(0), cpu.Output(0), tolerance));
    }
  }
  static void ExpectCpusResultInEachPrecision(const Layers& layers) {
    ExpectCpusResult(layers, Precision::kFloat32, 1e-5);
    ExpectCpusResult(layers, Precision::kFloat16, 4e-3);
    ExpectCpusResult(layers, Precision::kBfloat16, 3e-2);
  }

  std::mt19937 random_{1};
};

TEST_P(Products, ConvolutionsOfEveryFormGiveTheCpusResults) {
  for (int round = 0; round < 80; ++round) {
    SCOPED_TRACE(round);
    ExpectCpusResultInEachPrecision(RandomConvolutions());
  }
}

TEST_P(Products, LinearLayersGiveTheCpusResults) {
  for (int round = 0; round < 30; ++round) {
    SCOPED_TRACE(round);
    ExpectCpusResultInEachPrecision(RandomLinears());
  }
}

TEST_P(Products, BatchesPastTheLibrariesLimitsRun) {
  Layers layers;
  layers.x = RandomFloats({65'537, 1, 2, 2}, random_);
  layers.Add("matmul_v2", "X=x Y=x", "Out=squares");
  layers.Add("pool2d", "X=squares", "Out=y",
             {{"ksize", Ints{1, 2}}, {"pooling_type", "max"}});
  ExpectCpusResult(layers, Precision::kFloat32, 1e-5);
}

TEST_P(Products, AFilterThatChangesIsReorderedInEachRun) {
  const Model model =
      WithPorts(MainBlock({Op("conv2d_transpose", "Input=x Filter=w",
                              "Output=y", {{"data_format", "NHWC"}})}),
                "x,w", "y");
  Predictor device(model, options());
  Predictor cpu(model);
  for (int run = 0; run < 2; ++run) {
    const Tensor x = RandomFloats({1, 3, 3, 2}, random_);
    const Tensor w = RandomFloats({2, 3, 2, 2}, random_);
    for (Predictor* predictor : {&cpu, &device}) {
      predictor->SetInput("x", x);
      predictor->SetInput("w", w);
      predictor->Run();
    }
    EXPECT_TRUE(Matches(device.Output(0), cpu.Output(0), 1e-5));
  }
}

TEST_P(Products, AFusedReluGivesZeroForANanAsTheCpuDoes) {
  Layers layers;
  layers.x =
      Floats({1, 2, 1, 2}, {std::numeric_limits<float>::quiet_NaN(), 1, 2, 3});
  layers.weights["w"] = Floats({1, 2, 1, 1}, {1, 1});
  layers.Add("conv2d", "Input=x Filter=w", "Output=sum");
  layers.Add("relu", "X=sum", "Out=y");
  ExpectCpusResult(layers, Precision::kFloat32, 0);
}

TEST_P(Products, QuantisersRoundAsOnTheCpu) {
  Layers layers;
  layers.x = RandomFloats({2, 3, 4, 4}, random_);
  layers.weights["scale"] = Floats({1}, {0.75});
  layers.weights["w"] = Floats({1, 3, 1, 1}, {1000, 1000, 1000});
  layers.Add("fake_quantize_moving_average_abs_max", "X=x InScale=scale",
             "Out=levels", {{"is_test", true}});
  layers.Add("conv2d", "Input=levels Filter=w", "Output=y");
  // These sums are far past the largest float16.
  for (const Precision precision : {Precision::kFloat32, Precision::kFloat16})
    ExpectCpusResult(layers, precision, 0);
}

INSTANTIATE_TEST_SUITE_P(Each, Products, testing::ValuesIn(OtherDevices()),
                         testing::PrintToStringParamName());

TEST(Libraries, RoundFloat32OperandsOnlyWithAllowTf32) {
  if (!stand_in::HasLibraries()) GTEST_SKIP() << "cuDNN was not found";
  constexpr float kFine = 1 + 0x1p-20F;
  for (const OpDesc& op :
       {Op("conv2d", "Input=x Filter=w", "Output=y"),
        Op("conv2d_transpose", "Input=x Filter=w", "Output=y"),
        Op("matmul_v2", "X=x Y=w", "Out=y")}) {
    for (const bool allow_tf32 : {false, true}) {
      Predictor predictor(WithPorts(MainBlock({op}), "x", "y",
                                    {{"w", Floats({1, 1, 1, 1}, {1})}}),
                          {.place = TestPlace(), .allow_tf32 = allow_tf32});
      predictor.SetInput("x", Floats({1, 1, 1, 1}, {kFine}));
      predictor.Run();
      EXPECT_EQ(*predictor.Output(0).data<float>(), allow_tf32 ? 1 : kFine)
          << op.type;
    }
  }
}

}  // namespace
}  // namespace paddle_ops

// The operators after a convolution, fused for training, against the plain
// ones.

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tests/training/small_cnn.h"

namespace paddle_ops {

namespace {

// The chain takes "c", of `channels`, to "y".
Model AfterConvolution(std::vector<OpDesc> chain, int64_t channels) {
  std::mt19937 random(4);
  ParameterMap weights = {
      {"filter", RandomFloats({channels, 2, 1, 1}, random)},
      {"planes", RandomFloats({channels, 1, 1}, random)},
      {"columns", RandomFloats({5}, random)},
      {"gain", Floats({1}, {4})},
      {"zero", Floats({1}, {0})},
      {"variance", Floats({channels}, std::vector(channels, 0.04F))}};
  for (const char* name : {"bias", "scale", "mean"})
    weights[name] = RandomFloats({channels}, random);
  chain.insert(chain.begin(),
               Op("conv2d", "Input=x Filter=filter", "Output=c"));
  Model model = WithPorts(MainBlock(chain), "x", "y", weights);
  for (VarDesc& var : model.program.blocks[0].vars) var.dtype = DType::kFloat32;
  model.program.blocks[0].vars.push_back(
      {.name = "reshaped", .dims = Ints{1, channels, 1, 1}});
  return model;
}

// Returns how many chains were fused.
int64_t ExpectSameStep(const Model& model, int64_t channels,
                       const Strings& wrt = {}) {
  std::mt19937 random(6);
  // The larger one has several tasks.
  const int64_t height = channels > 5 ? 800 : 3;
  const std::vector<Tensor> batch = {
      RandomFloats({2, 2, height, 5}, random),
      RandomFloats({2, channels, height, 5}, random)};
  const TrainOptions training{
      .loss = "mse", .optimizer = "sgd", .learning_rate = 1, .parameters = wrt};
  Trainer plain(model, training, {.threads = 1, .optimize = false});
  Trainer fused(model, training, {.threads = 2});
  Profiler profiler;
  const double want = plain.Step(batch);
  EXPECT_NEAR(fused.Step(batch, {.profiler = &profiler}), want, 1e-5 * want);
  EXPECT_TRUE(SameWeights(fused.Export(), plain.Export(), 1e-4));
  return std::ranges::count(profiler.tracks()[0].events(),
                            "@channel_chain_grad", &Profiler::Event::name);
}

OpDesc Norm(const std::string& from, const std::string& to) {
  return Op("batch_norm",
            "X=" + from + " Scale=scale Bias=bias Mean=mean Variance=variance",
            "Y=" + to, {{"is_test", true}});
}

TEST(ChannelChains, TakeTheStepOfThePlainOperators) {
  for (const int64_t channels : {5, 24}) {
    for (const char* activation : {"relu", "relu6", "hard_swish"}) {
      const Model scaled = AfterConvolution(
          {Op("elementwise_add", "X=c Y=bias", "Out=d", {{"axis", 1}}),
           Op("elementwise_mul", "X=gain Y=d", "Out=e"),
           Op("elementwise_add", "X=e Y=zero", "Out=f"),
           Op(activation, "X=f", "Out=g"),
           Op("reshape2", "X=scale", "Out=reshaped",
              {{"shape", Ints{1, -1, 1, 1}}}),
           Op("elementwise_add", "X=g Y=reshaped", "Out=h"),
           Op("elementwise_mul", "X=h Y=planes", "Out=y")},
          channels);
      EXPECT_EQ(ExpectSameStep(scaled, channels), 1) << activation;
      const Model normed = AfterConvolution(
          {Norm("c", "d"), Op(activation, "X=d", "Out=y")}, channels);
      EXPECT_EQ(ExpectSameStep(normed, channels), 1) << activation;
    }
  }
  const Model muted = AfterConvolution(
      {Norm("c", "d"), Op("elementwise_mul", "X=d Y=zero", "Out=y")}, 5);
  EXPECT_EQ(ExpectSameStep(muted, 5), 1);
  EXPECT_EQ(ExpectSameStep(muted, 5, {"zero"}), 1);
}

TEST(ChannelChains, EndWhereTheyWouldChangeAResult) {
  const auto fused = [](const std::vector<OpDesc>& chain,
                        const Strings& wrt = {}) {
    return ExpectSameStep(AfterConvolution(chain, 5), 5, wrt);
  };
  // These five values run along the width.
  EXPECT_EQ(fused({Op("elementwise_add", "X=c Y=columns", "Out=y")}), 0);
  EXPECT_EQ(fused({Norm("c", "d"), Op("elementwise_add", "X=c Y=d", "Out=y")}),
            0);
  EXPECT_EQ(fused({Norm("c", "d"),
                   Op("relu6", "X=d", "Out=y", {{"threshold", 1.0F}})}),
            1);
  EXPECT_EQ(
      fused({Op("elementwise_mul", "X=c Y=gain", "Out=d"), Norm("d", "y")}), 1);
  EXPECT_EQ(fused({Norm("c", "d"), Op("hard_swish", "X=d", "Out=e"),
                   Op("relu", "X=e", "Out=y")}),
            1);
  // Layers that are not trained are folded, as for inference.
  EXPECT_EQ(
      fused({Norm("c", "d"), Op("elementwise_add", "X=d Y=columns", "Out=y")},
            {"columns"}),
      0);
  Model stopped = AfterConvolution(
      {Norm("c", "d"), Op("elementwise_mul", "X=d Y=gain", "Out=y")}, 5);
  stopped.program.blocks[0].vars.push_back(
      {.name = "d", .stop_gradient = true});
  EXPECT_EQ(ExpectSameStep(stopped, 5), 0);
}

}  // namespace

}  // namespace paddle_ops

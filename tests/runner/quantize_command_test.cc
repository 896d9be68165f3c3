#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <vector>

#include "tests/support/command.h"

namespace paddle_ops {
namespace {

using testing::HasSubstr;

class QuantizeCommand : public testing::Test {
 protected:
  // The first layer makes one channel so large that the second's input scale
  // would lose the others.
  QuantizeCommand() {
    Tensor first = RandomFloats({16, 16}, random_);
    Tensor second = RandomFloats({16, 4}, random_);
    for (int i = 0; i < 16; ++i) first.mutable_data<float>()[i * 16] *= 1000;
    for (int i = 0; i < 4; ++i) second.mutable_data<float>()[i] = 0;
    SaveModel(
        WithPorts(MainBlock({Op("matmul_v2", "X=x Y=first", "Out=hidden"),
                             Op("matmul_v2", "X=hidden Y=second", "Out=y")}),
                  "x", "y", {{"first", first}, {"second", second}}),
        model_);
  }
  std::string Give(const Tensor& samples) {
    SaveNpy(samples, folder_ / "x.npy");
    return "x=" + (folder_ / "x.npy").string();
  }
  std::string GiveRandom() { return Give(RandomFloats({40, 16}, random_)); }

  TempFolder folder_;
  std::mt19937 random_{4};
  const std::string model_ = folder_ / "float.pdmodel";
  const std::string output_ = folder_ / "new/int8.pdmodel";
};

TEST_F(QuantizeCommand, LeavesTheLayerThatHurtsInFloat) {
  const CommandResult result =
      Runner({"quantize", model_, output_, GiveRandom()});
  ASSERT_EQ(result.error, "");
  EXPECT_THAT(result.out,
              HasSubstr("int8: 1 of 2 layers, with 80% of their arithmetic\n"
                        "left in float: second\nerror of y: 0.0"));
  const Model written = LoadModel(output_);
  EXPECT_FALSE(written.parameters.contains("first"));
  EXPECT_EQ(written.parameters.at("first.quantized").Get<Tensor>().dtype(),
            DType::kInt8);
  EXPECT_EQ(written.parameters.at("first@scale").Get<Tensor>().numel(), 16);

  Predictor original = Predictor::Load(model_);
  Predictor quantized(written);
  const Tensor unseen = RandomFloats({9, 16}, random_);
  for (Predictor* predictor : {&original, &quantized}) {
    predictor->SetInput("x", unseen);
    predictor->Run();
  }
  EXPECT_TRUE(Matches(quantized.Output(0), original.Output(0), 0.06));
  EXPECT_EQ(CountSteps(quantized)["@int8_linear"], 1);

  const auto layers =
      nlohmann::json::parse(Runner({"inspect", output_, "--json"}).out)
          .at("layers");
  ASSERT_EQ(layers.size(), 2);
  EXPECT_EQ(layers[0]["precision"], "int8");
  EXPECT_EQ(layers[1]["precision"], "float32");
  EXPECT_THAT(Runner({"inspect", output_}).out,
              HasSubstr(" int8 @int8_linear, block 0"));
  EXPECT_THAT(Runner({"inspect", model_}).out,
              HasSubstr("layers: 2, all in float32"));
  const CommandResult bare =
      Runner({"inspect", model_, "--params", folder_ / "absent"});
  EXPECT_EQ(bare.error, "");
  EXPECT_THAT(bare.out, HasSubstr("layers are unknown"));
}

TEST_F(QuantizeCommand, FollowsTheErrorThatIsAllowed) {
  EXPECT_TRUE(
      Refuses({"quantize", model_, output_, GiveRandom(), "--max_error=1e-5"},
              {"--max_error"}));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "new"));
  EXPECT_THAT(
      Runner({"quantize", model_, output_, GiveRandom(), "--max_error=1"}).out,
      HasSubstr("2 of 2 layers"));
  EXPECT_THAT(
      Runner({"quantize", model_, output_, GiveRandom(), "--fetch=hidden",
              "--force"})
          .out,
      testing::AllOf(HasSubstr("2 of 2 layers"), HasSubstr("error of hidden")));
  EXPECT_EQ(LoadModel(output_).program.Fetches()[0].name, "y");
}

TEST_F(QuantizeCommand, NeverAcceptsANewNan) {
  // The second column sums to just above 0, and its levels to below 0.
  std::vector<float> weights(32, 0);
  weights[0] = weights[1] = 1;
  weights[3] = -63.6F / 127;
  weights[5] = weights[7] = -31.6F / 127;
  SaveModel(WithPorts(MainBlock({Op("matmul_v2", "X=x Y=w", "Out=sum"),
                                 Op("sqrt", "X=sum", "Out=y")}),
                      "x", "y", {{"w", Floats({16, 2}, weights)}}),
            model_);
  const std::string ones = Give(Floats({1, 16}, std::vector(16, 1.0F)));
  EXPECT_TRUE(Refuses({"quantize", model_, output_, ones, "--max_error=1"},
                      {"--max_error"}));
  EXPECT_TRUE(Refuses({"quantize", model_, output_,
                       Give(Floats({1, 16}, std::vector(16, -1.0F)))},
                      {"float model NaN"}));
}

TEST_F(QuantizeCommand, RefusesBadInputAndLosesNothing) {
  const std::string before = ReadFile(model_);
  EXPECT_TRUE(Refuses({"quantize", model_, model_, GiveRandom(), "--force"},
                      {"float.pdmodel"}));
  EXPECT_EQ(ReadFile(model_), before);
  EXPECT_TRUE(Refuses({"quantize", model_, output_}, {"usage"}));
  EXPECT_TRUE(Refuses({"quantize", model_, output_, Give(Floats({0, 16}, {}))},
                      {"'x'", "first axis"}));
  EXPECT_TRUE(Refuses({"quantize", model_, output_,
                       Give(Floats({1, 16}, std::vector(16, NAN)))},
                      {"NaN"}));
  ASSERT_EQ(Runner({"quantize", model_, output_, GiveRandom()}).status, 0);
  EXPECT_TRUE(
      Refuses({"quantize", model_, output_, GiveRandom()}, {"--force"}));
  EXPECT_TRUE(Refuses({"quantize", output_, folder_ / "again", GiveRandom()},
                      {"quantised already"}));
}

}  // namespace
}  // namespace paddle_ops

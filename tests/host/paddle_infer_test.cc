#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tests/host/paddle_infer_fixture.h"

namespace paddle_ops {

namespace {

using paddle_infer::Config;
using paddle_infer::PlaceType;
using testing::ElementsAre;

class PaddleInfer : public PaddleInferTest {
 protected:
  // y = x + w, and where its largest element is.
  void SetUp() override {
    Model model =
        WithPorts(MainBlock({Op("elementwise_add", "X=x Y=w", "Out=y"),
                             Op("arg_max", "X=y", "Out=at", {{"axis", 0}})}),
                  "x", "y,at", {{"w", Floats({1}, {10})}});
    model.program.blocks[0].vars = {
        {.name = "x", .dtype = DType::kFloat32, .dims = Ints{-1}}};
    Save(model);
  }
};

TEST_F(PaddleInfer, FindsTheModelEveryWay) {
  Config by_folder(folder_.path());
  by_folder.SetModel("", "");
  Config in_memory;
  const std::string program = ReadFile(folder_ / "m.pdmodel");
  const std::string parameters = ReadFile(folder_ / "m.pdiparams");
  in_memory.SetModelBuffer(program.data(), program.size(), parameters.data(),
                           parameters.size());
  WriteFile(folder_ / "fluid/__model__", program);
  WriteFile(folder_ / "fluid/w", parameters);
  WriteFile(folder_ / "fluid/other.pdmodel", "junk");
  Config by_both(folder_ / "fluid");
  by_both.SetModel("no.pdmodel", "no.pdiparams");
  for (const Config& config :
       {config_, by_folder, by_both, in_memory, Config(folder_.path(), "m")})
    EXPECT_THAT(RunOn(*paddle_infer::CreatePredictor(config), {1, 2}),
                ElementsAre(11, 12));
  EXPECT_TRUE(
      Throws([] { paddle_infer::CreatePredictor(Config()); }, {"no model"}));
}

TEST_F(PaddleInfer, HandlesAndInputsLastAcrossRunsAndShapes) {
  paddle_infer::Predictor predictor(config_);
  const auto at = predictor.GetOutputHandle("at");
  EXPECT_THAT(predictor.GetOutputNames(), ElementsAre("y", "at"));
  EXPECT_THAT(predictor.GetInputTensorShape()["x"], ElementsAre(-1));
  RunOn(predictor, {1});
  RunOn(predictor, {1, 7, 3});
  predictor.ClearIntermediateTensor();
  predictor.GetInputHandle("x")->SetLoD({{0, 1, 3}});
  EXPECT_TRUE(predictor.Run());
  int64_t index = 0;
  at->CopyToCpu(&index);
  EXPECT_EQ(index, 1);
  EXPECT_EQ(at->type(), paddle_infer::INT64);
  EXPECT_THAT(predictor.GetOutputHandle("y")->lod(),
              ElementsAre(ElementsAre(0, 1, 3)));
}

TEST_F(PaddleInfer, OnlyShrinkingFreesLargeInputsAndOutputs) {
  paddle_infer::Predictor predictor(config_);
  std::vector<float> y = RunOn(predictor, std::vector<float>(1 << 20, 1));
  predictor.ClearIntermediateTensor();
  y.back() = 0;
  predictor.GetOutputHandle("y")->CopyToCpu(y.data());
  EXPECT_EQ(y.back(), 11);
  EXPECT_GE(predictor.TryShrinkMemory(), 2 * y.size() * sizeof(float));
  EXPECT_TRUE(Throws(
      [&] { predictor.GetOutputHandle("y")->CopyToCpu(y.data()); }, {"'y'"}));
  EXPECT_THAT(RunOn(predictor, {1}), ElementsAre(11));
}

TEST_F(PaddleInfer, SharesBuffersBothWays) {
  paddle_infer::Predictor predictor(config_);
  std::vector<float> x = {1, 2};
  std::vector<float> y(2);
  predictor.GetInputHandle("x")->ShareExternalData(x.data(), {2},
                                                   PlaceType::kCPU);
  predictor.GetOutputHandle("y")->ShareExternalData(y.data(), {2},
                                                    PlaceType::kCPU);
  x[0] = 3;
  predictor.Run();
  EXPECT_THAT(y, ElementsAre(13, 12));
  EXPECT_TRUE(Throws([&] { RunOn(predictor, {1, 2, 3}); }, {"does not fit"}));
  EXPECT_THAT(x, ElementsAre(3, 2));
}

TEST_F(PaddleInfer, FillsAnInputInPlaceAndWritesAProfile) {
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder_.path());
  config_.EnableProfile();
  {
    paddle_infer::Predictor predictor(config_);
    predictor.GetInputHandle("x")->Reshape({1});
    *predictor.GetInputHandle("x")->mutable_data<float>(PlaceType::kCPU) = 2;
    predictor.Run();
    EXPECT_EQ(
        *predictor.GetOutputHandle("y")->mutable_data<float>(PlaceType::kCPU),
        12);
  }
  std::filesystem::current_path(before);
  EXPECT_THAT(ReadFile(folder_ / "profile.log"), testing::HasSubstr("arg_max"));
}

TEST_F(PaddleInfer, MisuseThrows) {
  paddle_infer::Predictor predictor(config_);
  float value = 0;
  EXPECT_TRUE(Throws([&] { predictor.GetInputHandle("v"); }, {"no input 'v'"}));
  EXPECT_TRUE(
      Throws([&] { predictor.GetInputHandle("x")->CopyFromCpu(&value); },
             {"Reshape"}));
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"missing"}));
  RunOn(predictor, {1});
  EXPECT_TRUE(
      Throws([&] { predictor.GetOutputHandle("at")->CopyToCpu(&value); },
             {"not float32"}));
  predictor.GetInputHandle("x")->Reshape({99});
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"reshaped"}));
  // A host would size its buffer by the shape, which is now empty.
  EXPECT_TRUE(Throws([&] { predictor.GetOutputHandle("y")->CopyToCpu(&value); },
                     {"no outputs"}));
  predictor.GetInputHandle("x")->Reshape({1 << 20, 1 << 20});
  EXPECT_THROW(predictor.GetInputHandle("x")->CopyFromCpu(&value), Error);
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"has not been set"}));
  EXPECT_THAT(RunOn(predictor, {1}), ElementsAre(11));
  EXPECT_TRUE(Throws([&] { config_.EnableXpu(); }, {"XPU"}));
  config_.EnableUseGpu(100, 999);
  EXPECT_THROW(paddle_infer::CreatePredictor(config_), Error);
}

TEST_F(PaddleInfer, ClonesOutliveTheirPool) {
  std::unique_ptr<paddle_infer::Predictor> clone;
  {
    paddle_infer::services::PredictorPool pool(config_, 2);
    clone = pool.Retrive(1)->Clone();
    EXPECT_THROW(pool.Retrieve(2), Error);
  }
  EXPECT_THAT(RunOn(*clone, {4}), ElementsAre(14));
}

template <class Element>
void ExpectDoubles(const Config& config, paddle_infer::DataType type) {
  paddle_infer::Predictor predictor(config);
  EXPECT_EQ(predictor.GetInputTypes()["x"], type);
  const std::vector<Element> x = {Element(1.5), Element(-3)};
  predictor.GetInputHandle("x")->Reshape({2});
  predictor.GetInputHandle("x")->CopyFromCpu(x.data());
  predictor.Run();
  const auto output = predictor.GetOutputHandle("y");
  EXPECT_EQ(output->type(), type);
  std::vector<Element> y(2);
  output->CopyToCpu(y.data());
  EXPECT_THAT(std::vector<float>(y.begin(), y.end()), ElementsAre(3, -6));
  float wide[2];
  EXPECT_TRUE(Throws([&] { output->CopyToCpu(wide); }, {"not float32"}));
}

TEST_F(PaddleInfer, CopiesBothKindsOfHalf) {
  const auto save = [&](DType dtype) {
    Model model = WithPorts(
        MainBlock({Op("elementwise_add", "X=x Y=x", "Out=y")}), "x", "y");
    model.program.blocks[0].vars = {{.name = "x", .dtype = dtype},
                                    {.name = "y", .dtype = dtype}};
    Save(model);
  };
  save(DType::kFloat16);
  ExpectDoubles<paddle::platform::float16>(config_, paddle_infer::FLOAT16);
  save(DType::kBFloat16);
  ExpectDoubles<phi::dtype::bfloat16>(config_, paddle_infer::BFLOAT16);
  // Each is halfway between two neighbours, and goes to the even one.
  EXPECT_EQ(phi::float16(2051).x, 0x6802);
  EXPECT_EQ(phi::bfloat16(259).x, 0x4382);
}

TEST_F(PaddleInfer, RefusesWhatWouldChangeTheMeaningOfAModel) {
  config_.EnableVarseqlen();
  config_.EnableMkldnnInt8();
  EXPECT_THAT(RunOn(*paddle_infer::CreatePredictor(config_), {0.125}),
              ElementsAre(10.125));
  config_.EnableUseGpu(100);
  config_.EnableTensorRtEngine();
  EXPECT_TRUE(Throws([&] { paddle_infer::CreatePredictor(config_); },
                     {"EnableVarseqlen"}, ErrorCode::kUnsupported));
  EXPECT_TRUE(Throws([&] { config_.EnableCustomPasses({"mine"}); },
                     {"EnableCustomPasses"}));
}

}  // namespace

}  // namespace paddle_ops

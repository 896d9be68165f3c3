// Handles to inner variables, and hooks.
#include <string>
#include <vector>

#include "paddle/phi/api/include/tensor.h"
#include "tests/host/paddle_infer_fixture.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;

class PaddleInnerValues : public PaddleInferTest {
 protected:
  // It writes `sum` twice, and names an XShape that nothing computes.
  void SetUp() override {
    Save(WithPorts(MainBlock({Op("elementwise_add", "X=x Y=w", "Out=sum"),
                              Op("relu", "X=sum", "Out=sum"),
                              Op("reshape2", "X=sum", "Out=flat XShape=old",
                                 {{"shape", Ints{-1}}}),
                              Op("square", "X=flat", "Out=y")}),
                   "x", "y", {{"w", Floats({1}, {1})}}));
  }
  // Adds a line such as "relu sum 0 3" for each call.
  paddle::OutputTensorHookFunc Recorder(const std::string& mark = "") {
    return [this, mark](const std::string& type, const std::string& name,
                        const paddle::Tensor& value) {
      calls_.push_back(mark + type + " " + name);
      for (int64_t i = 0; i < value.numel(); ++i)
        calls_.back() += StrCat(" ", static_cast<int>(value.data<float>()[i]));
    };
  }

  Strings calls_;
};

TEST_F(PaddleInnerValues, AHandleFollowsEachRun) {
  paddle_infer::Predictor predictor(config_);
  const auto sum = predictor.GetOutputHandle("sum");
  EXPECT_THAT(predictor.GetOutputNames(), ElementsAre("y"));
  EXPECT_THAT(RunOn(predictor, {-5, 2}), ElementsAre(0, 9));
  EXPECT_THAT(Read(*sum), ElementsAre(0, 3));
  EXPECT_THAT(RunOn(predictor, {4}), ElementsAre(25));
  EXPECT_THAT(Read(*sum), ElementsAre(5));
  EXPECT_TRUE(Throws([&] { sum->Reshape({1}); }, {"not an input"}));
  EXPECT_TRUE(Throws([&] { predictor.GetOutputHandle("old"); }, {"'old'"},
                     ErrorCode::kNotFound));
  EXPECT_THAT(RunOn(*predictor.Clone(), {1}), ElementsAre(4));
}

TEST_F(PaddleInnerValues, AHandleTakenAfterARunHasThatRunsValueOrNone) {
  paddle_infer::Predictor predictor(config_);
  RunOn(predictor, {2});
  const float* y =
      predictor.GetOutputHandle("y")->data<float>(nullptr, nullptr);
  const auto sum = predictor.GetOutputHandle("sum");
  EXPECT_THAT(Read(*sum), ElementsAre(3));
  Feed(predictor, {7});
  const auto flat = predictor.GetInputHandle("flat");
  EXPECT_TRUE(Throws([&] { Read(*flat); }, {"'flat' has no value"}));
  EXPECT_EQ(*y, 9);
  EXPECT_THAT(Read(*sum), ElementsAre(3));
  predictor.Run();
  EXPECT_THAT(Read(*flat), ElementsAre(8));
}

TEST_F(PaddleInnerValues, ARunIsNotRepeatedOnMemoryThatTheHostCanChange) {
  paddle_infer::Predictor predictor(config_);
  float x = 2;
  predictor.GetInputHandle("x")->ShareExternalData(
      &x, {1}, paddle_infer::PlaceType::kCPU);
  predictor.Run();
  x = 7;
  EXPECT_TRUE(
      Throws([&] { Read(*predictor.GetOutputHandle("sum")); }, {"no value"}));
}

TEST_F(PaddleInnerValues, AWeightCanBeReadButNotSet) {
  paddle_infer::Predictor predictor(config_);
  const auto w = predictor.GetInputHandle("w");
  EXPECT_THAT(w->shape(), ElementsAre(1));
  EXPECT_THAT(Read(*w), ElementsAre(1));
  const float other = 2;
  EXPECT_TRUE(Throws([&] { w->CopyFromCpu(&other); }, {"'w' is not an input"}));
}

TEST_F(PaddleInnerValues, StateIsNeverStartedAfresh) {
  Save(WithPorts(MainBlock({Op("elementwise_add", "X=total Y=x", "Out=total"),
                            Op("square", "X=total", "Out=y")}),
                 "x", "y", {{"total", Floats({1}, {0})}}));
  paddle_infer::Predictor early(config_), late(config_);
  const auto total = early.GetOutputHandle("total");
  RunOn(early, {2});
  RunOn(early, {2});
  EXPECT_THAT(Read(*total), ElementsAre(4));
  RunOn(late, {2});
  EXPECT_TRUE(
      Throws([&] { late.GetOutputHandle("total"); }, {"before its first run"}));
  EXPECT_TRUE(Throws([&] { late.RegisterOutputHook(Recorder()); },
                     {"before its first run"}));
  EXPECT_THAT(RunOn(late, {2}), ElementsAre(16));
}

TEST_F(PaddleInnerValues, TheModelMustStillBeThere) {
  const std::string program = ReadFile(folder_ / "m.pdmodel");
  const std::string parameters = ReadFile(folder_ / "m.pdiparams");
  paddle_infer::Predictor from_files(config_);
  Save(WithPorts(MainBlock({Op("exp", "X=x", "Out=sum")}), "x", "sum"));
  EXPECT_TRUE(Throws([&] { from_files.GetOutputHandle("sum"); }, {"changed"}));

  config_.SetModelBuffer(program.data(), program.size(), parameters.data(),
                         parameters.size());
  EXPECT_TRUE(
      Throws([&] { paddle_infer::Predictor(config_).GetOutputHandle("sum"); },
             {"SwitchIrOptim(false)"}));
  config_.SwitchIrOptim(false);
  paddle_infer::Predictor from_memory(config_);
  RunOn(from_memory, {2});
  EXPECT_THAT(Read(*from_memory.GetOutputHandle("sum")), ElementsAre(3));
}

TEST_F(PaddleInnerValues, HooksSeeEachOperatorOfTheFile) {
  for (const bool optimize : {true, false}) {
    calls_.clear();
    config_.SwitchIrOptim(optimize);
    paddle_infer::Predictor predictor(config_);
    predictor.RegisterOutputHook(Recorder());
    const auto flat = predictor.GetOutputHandle("flat");
    predictor.RegisterInputHook(Recorder("to "));
    EXPECT_THAT(RunOn(predictor, {-5, 2}), ElementsAre(0, 9));
    EXPECT_THAT(Read(*flat), ElementsAre(0, 3));
    RunOn(*predictor.Clone(), {1});
    EXPECT_THAT(
        calls_,
        ElementsAre("to elementwise_add x -5 2", "to elementwise_add w 1",
                    "elementwise_add sum -4 3", "to relu sum -4 3",
                    "relu sum 0 3", "to reshape2 sum 0 3", "reshape2 flat 0 3",
                    "to square flat 0 3", "square y 0 9"));
  }
}

TEST_F(PaddleInnerValues, AHookMayKeepItsTensorsAndItsState) {
  std::vector<paddle::Tensor> kept;
  {
    paddle_infer::Predictor predictor(config_);
    predictor.RegisterInputHook(
        [&kept, inputs = 0](const std::string&, const std::string& name,
                            const paddle::Tensor& value) mutable {
          if (name == "x" && ++inputs < 3)
            kept.push_back(value.copy_to(paddle::CPUPlace(), true));
        });
    for (const float x : {1, 2, 3}) RunOn(predictor, {x});
  }
  ASSERT_EQ(kept.size(), 2);
  EXPECT_EQ(*kept[0].data<float>(), 1);
  EXPECT_EQ(*kept[1].data<float>(), 2);
  EXPECT_THAT(kept[0].shape(), ElementsAre(1));
  EXPECT_TRUE(Throws([&] { kept[0].data<int>(); }, {"not int32"}));
}

TEST_F(PaddleInnerValues, TheOlderHookGetsAHandle) {
  paddle_infer::Predictor predictor(config_);
  std::vector<float> values;
  predictor.RegisterOutputHook([&](const std::string&, const std::string&,
                                   const paddle_infer::Tensor& value) {
    values.push_back(Read(value).at(0));
  });
  RunOn(predictor, {2});
  EXPECT_THAT(values, ElementsAre(3, 3, 3, 9));
}

TEST_F(PaddleInnerValues, HooksSeeWhatControlFlowHasLeft) {
  Program program;
  const int body = program.AddBlock(0, {}, {Op("square", "X=a", "Out=a")});
  program.blocks[0].vars = {{.name = "a"}};
  program.blocks[0].ops = {Op("abs", "X=x", "Out=a"),
                           Fill("on", 1, DType::kBool), If("on", body),
                           Op("relu", "X=a", "Out=y")};
  Save(WithPorts(program, "x", "y"));
  paddle_infer::Predictor predictor(config_);
  predictor.RegisterOutputHook(
      [](const std::string&, const std::string&, const paddle::Tensor&) {});
  predictor.RegisterInputHook(Recorder());
  EXPECT_THAT(RunOn(predictor, {-3}), ElementsAre(9));
  EXPECT_THAT(calls_, ElementsAre("abs x -3", "relu a 9"));
}

}  // namespace
}  // namespace paddle_ops

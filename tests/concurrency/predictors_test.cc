#include <gtest/gtest.h>

#include <future>
#include <memory>
#include <random>
#include <thread>
#include <vector>

#include "paddle_inference_api.h"
#include "paddle_ops/framework/api/c_api.h"
#include "tests/support/clones.h"

namespace paddle_ops {

namespace {

class Predictors : public testing::Test {
 protected:
  Tensor Image(int64_t side) {
    return RandomFloats({1, 16, side, side + 1}, random_);
  }

  std::mt19937 random_{1};
  const Model model_ = WithPorts(
      MainBlock({Op("conv2d", "Input=x Filter=w", "Output=c"),
                 Op("swish", "X=c", "Out=s"), Op("softmax", "X=s", "Out=y")}),
      "x", "y", {{"w", RandomFloats({8, 16, 3, 3}, random_)}});
};

TEST_F(Predictors, ClonesAgreeOnTheirOwnThreadsAndOnASharedPool) {
  for (const Options& options :
       {Options{.threads = 2}, {.pool = std::make_shared<ThreadPool>(3)}}) {
    Predictor original(model_, options);
    ExpectClonesAgree(original, {Image(3), Image(7), Image(12)}, 32);
  }
}

TEST_F(Predictors, ThreadsTakeStripsOfALargeImage) {
  const Model widening = WithPorts(
      MainBlock({Op("conv2d", "Input=x Filter=up", "Output=wide"),
                 Op("relu", "X=wide", "Out=active"),
                 Op("conv2d", "Input=active Filter=down", "Output=y")}),
      "x", "y",
      {{"up", RandomFloats({32, 3, 1, 1}, random_)},
       {"down", RandomFloats({1, 32, 1, 1}, random_)}});
  const Tensor x = RandomFloats({1, 3, 180, 100}, random_);
  Predictor one(widening, {.threads = 1});
  Predictor two(widening, {.threads = 2});
  for (Predictor* predictor : {&one, &two}) {
    predictor->SetInput("x", x);
    EXPECT_EQ(CountBanded(*predictor), 2);
  }
  EXPECT_TRUE(Matches(two.Output(0), one.Output(0)));
}

TEST_F(Predictors, MoveBetweenThreadsAndEndInAnyOrder) {
  const Tensor x = Image(6);
  const auto run = [&](Predictor predictor) {
    predictor.SetInput("x", x);
    predictor.Run();
    return predictor.Output(0);
  };
  const Tensor wanted = run(Predictor(model_));
  std::vector<std::future<Tensor>> results;
  for (int i = 0; i < 3; ++i) {
    Predictor loaded =
        std::async(std::launch::async, [&] { return Predictor(model_); }).get();
    results.push_back(std::async(std::launch::async, run, loaded.Clone()));
    results.push_back(std::async(std::launch::async, run, std::move(loaded)));
  }
  for (auto& result : results) EXPECT_TRUE(Matches(result.get(), wanted));
}

TEST_F(Predictors, TwoThreadsInOneTakeTurns) {
  Predictor shared(model_);
  const Tensor x = Image(6);
  const auto use = [&](const Tensor& input) {
    for (int i = 0; i < 8; ++i) {
      shared.SetInput("x", input);
      shared.Run();
      EXPECT_THAT(shared.CopyOfOutput(0).Get<Tensor>().ToVector<float>(),
                  testing::Each(testing::Le(1)));
      if (i % 3 == 0) shared.ReleaseMemory();
    }
  };
  use(x);
  const Tensor wanted = shared.Output(0);
  {
    const std::jthread other(use, Image(9));
    use(x);
  }
  use(x);
  EXPECT_TRUE(Matches(shared.Output(0), wanted));
}

TEST_F(Predictors, TwoThreadsInOneTakeTurnsThroughTheOtherInterfaces) {
  const TempFolder folder;
  SaveModel(model_, folder / "m.pdmodel");
  PaddleOpsPredictor* handle = nullptr;
  ASSERT_EQ(PaddleOpsLoad(StrCat(folder.path()).c_str(), nullptr, &handle),
            kPaddleOpsOk);
  paddle_infer::Predictor drop_in(paddle_infer::Config(StrCat(folder.path())));
  const auto use = [&](const Tensor& x) {
    const PaddleOpsTensor input{kPaddleOpsFloat32, 4, x.shape().begin(),
                                x.raw_data()};
    std::vector<float> y(x.numel());
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(PaddleOpsSetInput(handle, "x", &input), kPaddleOpsOk);
      EXPECT_EQ(PaddleOpsRun(handle, 0), kPaddleOpsOk);
      drop_in.GetInputHandle("x")->Reshape({1, 16, 6, 7});
      drop_in.GetInputHandle("x")->CopyFromCpu(x.data<float>());
      EXPECT_TRUE(drop_in.Run());
      drop_in.GetOutputHandle("y")->CopyToCpu(y.data());
    }
  };
  {
    const std::jthread other(use, Image(6));
    use(Image(6));
  }
  PaddleOpsDestroy(handle);
}

TEST_F(Predictors, CancelEndsAWaitForTheHost) {
  Model model =
      WithPorts(MainBlock({Send("c", "x"), Receive("c", "y")}), "c,x", "y");
  model.program.blocks[0].vars.push_back(
      {.name = "c", .kind = VarKind::kChannel});
  Predictor predictor(model);
  const Channel channel(VarKind::kTensor);
  predictor.SetInput("c", channel);
  predictor.SetInput("x", Bool(true));
  const std::jthread host([&] {
    Variable value;
    channel.Receive(value);
    predictor.Cancel();
    channel.Receive(value);
    channel.Send(value);
  });
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {}, ErrorCode::kCancelled));
  predictor.Run();
  EXPECT_TRUE(Matches(predictor.Output(0), Bool(true)));
}

}  // namespace

}  // namespace paddle_ops

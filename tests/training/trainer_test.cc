#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "tests/support/other_back_ends.h"
#include "tests/training/small_cnn.h"

namespace paddle_ops {

namespace {

Model Train(const TrainOptions& training, const Options& options,
            int steps = 4) {
  Trainer trainer(SmallCnn(), training, options);
  while (trainer.steps() < steps)
    trainer.Step(
        SmallBatch(3 + trainer.steps() % 2, static_cast<int>(trainer.steps())));
  return trainer.Export();
}

// y = x w, from w = 1.
Model Line() {
  return WithPorts(MainBlock({Op("matmul_v2", "X=x Y=w", "Out=y")}), "x", "y",
                   {{"w", Floats({1, 1}, {1})}});
}
float Slope(const Trainer& trainer) {
  return *trainer.Export().parameters["w"].Get<Tensor>().data<float>();
}

TEST(Trainer, ThePassesAndThePlaceChangeNothing) {
  for (const bool train_mode : {false, true}) {
    const TrainOptions training{.optimizer = "momentum",
                                .learning_rate = 0.05,
                                .train_mode = train_mode};
    const Model plain = Train(training, {.threads = 1, .optimize = false});
    EXPECT_FALSE(SameWeights(plain, SmallCnn(), 1e-3));
    EXPECT_EQ(Matches(plain.parameters.at("mean").Get<Tensor>(),
                      SmallCnn().parameters["mean"].Get<Tensor>()),
              !train_mode);
    EXPECT_TRUE(SameWeights(Train(training, {.threads = 2}), plain, 1e-4));
    EXPECT_TRUE(SameWeights(
        Train(training, {.threads = 1, .place = TestPlace()}), plain, 1e-4));
  }
}

TEST(Trainer, KeepsImagesChannelsLast) {
  Trainer trainer(SmallCnn(), {.train_mode = true}, {.threads = 1});
  Profiler profiler;
  trainer.Step(SmallBatch(2, 0), {.profiler = &profiler});
  const std::vector<Profiler::Event> events = profiler.tracks()[0].events();
  // The input, the last pooling and its gradient, and the offset and its
  // gradient.
  EXPECT_LE(std::count_if(events.begin(), events.end(),
                          [](const Profiler::Event& event) {
                            return event.name == "transpose2";
                          }),
            6);
}

TEST(Trainer, TrainsOnlyTheChosenParameters) {
  Model trained =
      Train({.parameters = {"h*d", "up"}, .train_mode = true}, {.threads = 1});
  for (const auto& [name, value] : SmallCnn().parameters)
    EXPECT_EQ(
        Matches(trained.parameters[name].Get<Tensor>(), value.Get<Tensor>()),
        name != "head" && name != "up")
        << name;
  EXPECT_TRUE(trained.program == SmallCnn().program);
  EXPECT_TRUE(Throws([] { Train({.parameters = {"mean"}}, {}); },
                     {"no parameter", "'mean'", "up, head]"}));
  EXPECT_TRUE(
      Throws([] { Train({.loss = "hinge"}, {}); }, {"'hinge' is not one of"}));
  EXPECT_TRUE(Throws([] { Train({.optimizer = "lion"}, {}); },
                     {"'lion' is not one of"}));
}

TEST(Trainer, HasEachLossAndOptimizer) {
  const std::vector<Tensor> batch = {Floats({2, 1}, {1, 2}),
                                     Floats({2}, {0, 1})};
  const auto step = [&](const char* loss, const char* optimizer,
                        double want_loss, double want_slope) {
    Trainer trainer(Line(), {.loss = loss,
                             .optimizer = optimizer,
                             .learning_rate = 0.1,
                             .weight_decay = 0.5});
    EXPECT_NEAR(trainer.Step(batch), want_loss, 1e-6) << loss;
    EXPECT_NEAR(Slope(trainer), want_slope, 1e-6) << loss << " " << optimizer;
  };
  step("mse", "sgd", 1, 1 - 0.1 * (3 + 0.5));
  step("l1", "momentum", 1, 1 - 0.1 * (1.5 + 0.5));
  step("mse", "adam", 1, 0.9);
  step("binary_cross_entropy", "adamw",
       (std::log1p(std::exp(1)) + std::log1p(std::exp(-2))) / 2, 0.85);

  const std::vector<Tensor> hard = {SmallBatch(1, 0)[0], Longs({1}, {2})};
  EXPECT_NEAR(Trainer(SmallCnn(), {.loss = "soft_cross_entropy"})
                  .Step({hard[0], Floats({1, 3}, {0, 0, 1})}),
              Trainer(SmallCnn(), {}).Step(hard), 1e-6);
  Predictor predictor(SmallCnn());
  predictor.SetInput("x", hard[0]);
  predictor.Run();
  EXPECT_NEAR(Trainer(SmallCnn(), {}).Step(hard),
              -std::log(predictor.Output(0).data<float>()[2]), 1e-5);
}

TEST(Trainer, ClipsAllGradientsByOneFactorBeforeThePenalty) {
  // y = w[x] b, where x names one row twice and the gradient of w is sparse.
  const Model model = WithPorts(
      MainBlock({Op("lookup_table_v2", "W=w Ids=x", "Out=rows",
                    {{"is_sparse", true}}),
                 Op("elementwise_mul", "X=rows Y=b", "Out=y")}),
      "x", "y", {{"w", Floats({2, 1}, {3, 1})}, {"b", Floats({1}, {4})}});
  // The gradients of w[0] and b are 4 and 3, and their norm is 5.
  for (const auto& [limit, factor] :
       {std::pair(0.0, 1.0F), {6, 1}, {1, 0.2F}}) {
    Trainer trainer(model, {.loss = "l1",
                            .optimizer = "sgd",
                            .learning_rate = 1,
                            .weight_decay = 0.5,
                            .clip_norm = limit});
    trainer.Step({Longs({2}, {0, 0}), Floats({2}, {0, 0})});
    EXPECT_TRUE(SameWeights(
        trainer.Export(),
        {.parameters = {{"w", Floats({2, 1}, {1.5F - 4 * factor, 0.5F})},
                        {"b", Floats({1}, {2 - 3 * factor})}}},
        1e-6))
        << limit;
  }
  EXPECT_TRUE(Throws([] { Train({.clip_norm = -1}, {}); }, {"cannot be -1"}));
}

TEST(AdamW, ScalesItsStepByTheRatioWithOrWithoutDecay) {
  for (const bool decays : {false, true}) {
    Scope scope;
    for (const auto& [name, value] : {std::pair("w", 1.0F),
                                      {"g", 2},
                                      {"rate", 0.5F},
                                      {"m1", 0},
                                      {"m2", 0},
                                      {"p1", 0.9F},
                                      {"p2", 0.999F}})
      scope.Var(name) = Floats({1}, {value});
    Executor(MainBlock({Op(
                 "adamw",
                 "Param=w Grad=g LearningRate=rate Moment1=m1 Moment2=m2 "
                 "Beta1Pow=p1 Beta2Pow=p2",
                 "ParamOut=w Moment1Out=m1 Moment2Out=m2 Beta1PowOut=p1 "
                 "Beta2PowOut=p2",
                 {{"lr_ratio", 0.1}, {"coeff", 0.2}, {"with_decay", decays}})}))
        .Run(scope);
    EXPECT_NEAR(ValuesOf(scope, "w")[0], decays ? 0.94 : 0.95, 1e-5);
  }
}

TEST(Trainer, NeverTakesProbabilitiesForLogits) {
  for (const auto& [type, loss] : {std::pair("sigmoid", "binary_cross_entropy"),
                                   {"softmax", "cross_entropy"}}) {
    const Model model = WithPorts(
        MainBlock({Op("matmul_v2", "X=x Y=w", "Out=z"),
                   Op(type, "X=z", "Out=p"),
                   Op("reshape2", "X=p", "Out=y", {{"shape", Ints{-1}}})}),
        "x", "y", {{"w", Floats({1, 1}, {1})}});
    TrainOptions training{.loss = loss};
    EXPECT_TRUE(Throws([&] { const Trainer trainer(model, training); },
                       {"takes logits", type, "'z'"}));
    training.output = "z";
    EXPECT_NO_THROW(Trainer(model, training));
  }
}

TEST(Trainer, LeavesFrozenParametersUnlessNamedOrAllAre) {
  const auto moves_head = [](const std::string& frozen,
                             const Strings& patterns) {
    Model model = SmallCnn();
    for (VarDesc& var : model.program.blocks[0].vars)
      var.stop_gradient = var.persistable && var.name.starts_with(frozen);
    Trainer trainer(model, {.parameters = patterns});
    trainer.Step(SmallBatch(2, 0));
    return !Matches(trainer.Export().parameters["head"].Get<Tensor>(),
                    model.parameters["head"].Get<Tensor>());
  };
  EXPECT_FALSE(moves_head("head", {}));
  EXPECT_TRUE(moves_head("head", {"h*"}));
  EXPECT_TRUE(moves_head("", {}));
}

TEST(Trainer, AFailedStepChangesNothing) {
  const TrainOptions training{.train_mode = true};
  Trainer trainer(SmallCnn(), training, {.threads = 1});
  std::vector<Tensor> bad = SmallBatch(3, 0);
  bad[0].mutable_data<float>()[0] = std::numeric_limits<float>::quiet_NaN();
  // The operator is "require_finite".
  EXPECT_TRUE(Throws([&] { trainer.Step(bad); }, {"the loss is not finite"}));
  EXPECT_TRUE(Throws(
      [&] {
        trainer.Step({SmallBatch(3, 0)[0], Longs({3}, {0, 1, 3})});
      },
      {"label 3"}));
  trainer.Step(SmallBatch(3, 0));
  EXPECT_TRUE(
      SameWeights(trainer.Export(), Train(training, {.threads = 1}, 1)));
}

TEST(Trainer, RefusesCheckpointsOfOtherTrainingAndDamagedOnes) {
  const TempFolder folder;
  Trainer(SmallCnn(), {}).SaveCheckpoint(folder / "state");
  EXPECT_TRUE(Throws(
      [&] {
        Trainer(SmallCnn(), {.optimizer = "sgd"}).Resume(folder / "state");
      },
      {"other training", "adam", "sgd"}));
  EXPECT_TRUE(Throws(
      [&] {
        Trainer(SmallCnn(), {.parameters = {"head"}}).Resume(folder / "state");
      },
      {"other parameters"}));
  EXPECT_TRUE(
      Throws([&] { Trainer(Train({}, {}, 1), {}).Resume(folder / "state"); },
             {"other training"}));
  const std::string whole = ReadFile(folder / "state");
  Trainer trainer(SmallCnn(), {});
  for (size_t size = 0; size < whole.size(); size += 97) {
    WriteFile(folder / "cut", whole.substr(0, size));
    EXPECT_TRUE(Throws([&] { trainer.Resume(folder / "cut"); }, {"cut"},
                       ErrorCode::kBadFile));
  }
}

// It stays as it was written, so that every release is known to open it.
TEST(Trainer, OpensACheckpointOfVersion1) {
  const std::vector<Tensor> batch = {Floats({1, 1}, {1}), Floats({1}, {0})};
  Trainer stopped(Line(), {.loss = "mse"});
  stopped.Resume(SourcePath("tests/training/version_1.checkpoint"));
  Trainer whole(Line(), {.loss = "mse"});
  while (whole.steps() < 3) whole.Step(batch);
  ASSERT_EQ(stopped.steps(), 3);
  EXPECT_NEAR(stopped.Step(batch), whole.Step(batch), 1e-6);
  EXPECT_NEAR(Slope(stopped), Slope(whole), 1e-6);
}

TEST(Trainer, RunsATrainingProgramFromItsStartupProgram) {
  Program program =
      MainBlock({Op("matmul_v2", "X=x Y=w", "Out=y"),
                 Op("elementwise_sub", "X=y Y=target", "Out=error"),
                 Op("square", "X=error", "Out=loss")});
  program.blocks[0].vars = {{.name = "w", .persistable = true},
                            {.name = "rate", .persistable = true}};
  AppendBackward(program, "loss", {"w"});
  program.blocks[0].ops.push_back(Op("sgd",
                                     "Param=w Grad=w@GRAD LearningRate=rate",
                                     "ParamOut=w", {{"op_role", 2}}));
  const Program startup = MainBlock(
      {Op("truncated_gaussian_random", "", "Out=w", {{"shape", Ints{1, 1}}}),
       Fill("rate", 0.5, DType::kFloat32)});
  Trainer trainer({program},
                  {.loss = "loss", .output = "y", .startup = startup});
  EXPECT_EQ(
      Slope(trainer),
      Slope(Trainer({program},
                    {.loss = "loss", .output = "y", .startup = startup})));
  trainer.Step({Floats({1, 1}, {1}), Floats({1, 1}, {7})});
  Predictor predictor(trainer.Export());
  ASSERT_EQ(predictor.inputs().size(), 1);
  predictor.SetInput("x", Floats({1, 1}, {2}));
  predictor.Run();
  EXPECT_TRUE(Matches(predictor.Output("y"), Floats({1, 1}, {14}), 1e-6));

  EXPECT_TRUE(Throws(
      [&] {
        Trainer({program},
                {.loss = "loss", .parameters = {"w"}, .startup = startup});
      },
      {"own optimiser"}));

  Scope scope;
  Executor(MainBlock({Op("truncated_gaussian_random", "", "Out=w",
                         {{"shape", Ints{2000}}, {"seed", 1}})}))
      .Run(scope);
  const Reals drawn = ValuesOf(scope, "w");
  EXPECT_NEAR(*std::max_element(drawn.begin(), drawn.end()), 1.95, 0.05);
}

TEST(Trainer, KeepsAGradientSparseInAJobOfOne) {
  Model model = WithPorts(MainBlock({Op("lookup_table_v2", "W=w Ids=x", "Out=y",
                                        {{"is_sparse", true}})}),
                          "x", "y",
                          {{"w", Floats({2, 1}, {1, 1})},
                           {"m", Floats({2, 1}, {0, 0})},
                           {"v", Floats({2, 1}, {0, 0})},
                           {"a", Floats({1}, {0.9F})},
                           {"b", Floats({1}, {0.999F})},
                           {"rate", Floats({1}, {0.25F})}});
  AppendBackward(model.program, "y", {"w"});
  model.program.blocks[0].ops.push_back(
      Op("adam",
         "Param=w Grad=w@GRAD LearningRate=rate Moment1=m Moment2=v Beta1Pow=a "
         "Beta2Pow=b",
         "ParamOut=w Moment1Out=m Moment2Out=v Beta1PowOut=a Beta2PowOut=b",
         {{"op_role", 2}, {"lazy_mode", true}}));
  Trainer trainer(
      model,
      {.loss = "y", .output = "y", .startup = Program(), .distributed = true});
  for (const int64_t row : {0, 1, 1}) trainer.Step({Longs({1}, {row})});
  EXPECT_NEAR(Slope(trainer), 0.75, 1e-5);
}

TEST(Predictor, RefusesDropoutInTrainingModeWithNothingToTrain) {
  EXPECT_TRUE(Throws(
      [] {
        Predictor(WithPorts(MainBlock({Op("dropout", "X=x", "Out=y Mask=m")}),
                            "x", "y"));
      },
      {"dropout", "eval mode"}));
}

}  // namespace

}  // namespace paddle_ops

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/command.h"
#include "tests/training/small_cnn.h"

namespace paddle_ops {

namespace {

using testing::HasSubstr;

class TrainCommand : public testing::Test {
 protected:
  TrainCommand() {
    std::filesystem::create_directory(folder_ / "in");
    SaveModel(SmallCnn(), folder_ / "in/cnn.pdmodel");
    const std::vector<Tensor> data = SmallBatch(23, 0);
    SaveNpy(data[0], folder_ / "x.npy");
    SaveNpy(data[1].Cast(DType::kUInt8), folder_ / "labels.npy");
  }

  Strings Arguments(const std::string& output, const Strings& more) const {
    Strings all = {"train",
                   folder_ / "in",
                   "x=" + (folder_ / "x.npy").string(),
                   "--labels=" + (folder_ / "labels.npy").string(),
                   "--output_dir=" + (folder_ / output).string(),
                   "--threads=1",
                   "--batch_size=5"};
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }
  // Returns once the file has been replaced, or after a minute.
  void AwaitNewCheckpoint(const std::string& output) const {
    std::error_code absent;
    const auto stamp = [&] {
      return std::filesystem::last_write_time(folder_ / output / "checkpoint",
                                              absent);
    };
    const auto before = stamp();
    for (int i = 0; i < 60'000 && stamp() == before; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  Model Result(const std::string& output) const {
    return LoadModel(folder_ / output);
  }

  TempFolder folder_;
};

TEST_F(TrainCommand, AKilledRunResumesToTheSameWeights) {
  const Strings flags = {"--epochs=40", "--train_mode"};
  const CommandResult whole = Runner(Arguments("whole", flags));
  EXPECT_EQ(whole.error, "");
  EXPECT_THAT(whole.out,
              testing::ContainsRegex(
                  "epoch 40/40, step 200/200, loss [0-9.]+, 0 min 0 s left"));
  std::mt19937 random(1);
  for (int round = 0; round < 8; ++round) {
    // It saves after every step, which is most of its time.
    Command run("paddle-ops",
                Arguments("killed", {"--epochs=39", "--train_mode",
                                     "--checkpoint_seconds=0"}));
    AwaitNewCheckpoint("killed");
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    kill(run.pid(), SIGKILL);
    const CommandResult result = run.Wait();
    ASSERT_EQ(result.error, "");
    if (result.out.find("epoch 39/39") != std::string::npos) break;
  }
  EXPECT_THAT(Runner(Arguments("killed", flags)).out,
              HasSubstr("resuming after step"));
  EXPECT_TRUE(SameWeights(Result("killed"), Result("whole")));
  EXPECT_FALSE(SameWeights(Result("whole"), SmallCnn(), 1e-3));
  EXPECT_EQ(std::distance(
                std::filesystem::directory_iterator(folder_ / "killed"), {}),
            3);
}

TEST_F(TrainCommand, RefusesWhatWouldLoseOrSpoilAModel) {
  EXPECT_TRUE(Refuses(Arguments("in/../in", {}), {"never overwritten"}));
  EXPECT_TRUE(
      Refuses(Arguments("wild", {"--optimizer=sgd", "--learning_rate=1e30"}),
              {"step 2", "not finite"}));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "wild/model.pdmodel"));
  EXPECT_EQ(Runner(Arguments("out", {})).status, 0);
  EXPECT_TRUE(Refuses(Arguments("out", {"--batch_size=6"}),
                      {"other training", "batches of 5"}));
  EXPECT_THAT(Runner(Arguments("out", {})).out,
              HasSubstr("nothing is left to train"));
  SaveNpy(Tensor(DType::kInt64, {23}), folder_ / "labels.npy");
  EXPECT_TRUE(Refuses(Arguments("out", {}), {"other training", "data"}));
  SaveNpy(Floats({2}, {0, 1}), folder_ / "labels.npy");
  EXPECT_TRUE(Refuses(Arguments("out", {}), {"the same samples"}));
  SaveNpy(Floats({2}, {0, 0.5}), folder_ / "labels.npy");
  EXPECT_TRUE(Refuses(Arguments("out", {}), {"whole class numbers"}));
  EXPECT_TRUE(SameWeights(Result("in"), SmallCnn()));
}

TEST_F(TrainCommand, ReplacesAnotherModelOnlyByForce) {
  std::filesystem::create_directory(folder_ / "out");
  SaveModel(SmallCnn(), folder_ / "out/model.pdmodel");
  EXPECT_TRUE(Refuses(Arguments("out", {}), {"model.pdmodel", "--force"}));
  EXPECT_TRUE(SameWeights(Result("out"), SmallCnn()));
  EXPECT_EQ(Runner(Arguments("out", {"--force"})).error, "");
  EXPECT_EQ(Runner(Arguments("out", {"--epochs=2"})).error, "");
  EXPECT_FALSE(SameWeights(Result("out"), SmallCnn()));
  SaveModel({MainBlock({Fill("other", 1)})}, folder_ / "out/model.pdmodel");
  EXPECT_TRUE(Refuses(Arguments("out", {}), {"another model", "--force"}));
}

TEST_F(TrainCommand, ANanThatAReluHidesStopsTheStep) {
  std::vector<Tensor> batch = SmallBatch(4, 0);
  batch[0].mutable_data<float>()[20] = std::nanf("");
  Trainer trainer(SmallCnn(), {});
  EXPECT_TRUE(Throws([&] { trainer.Step(batch); }, {"not finite"}));
  EXPECT_TRUE(SameWeights(trainer.Export(), SmallCnn()));
}

TEST_F(TrainCommand, ASignalSavesTheStepsSoFar) {
  for (const int signal : {SIGTERM, SIGINT}) {
    const std::string output = StrCat("out", signal);
    const Strings flags = {"--epochs=1000000", "--checkpoint_seconds=1e9"};
    Command run("paddle-ops", Arguments(output, flags));
    run.AwaitOutput("epoch 1/");
    EXPECT_TRUE(Refuses(Arguments(output, flags), {"another command"}));
    // `timeout` sends it twice.
    kill(run.pid(), signal);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    kill(run.pid(), signal);
    const CommandResult result = run.Wait();
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.error, HasSubstr("the checkpoint is saved"));
    EXPECT_THAT(Runner(Arguments(output, {})).out,
                HasSubstr("resuming after step"));
  }
}

TEST_F(TrainCommand, TheScheduleAndTheClippingSetTheSizeOfEachStep) {
  SaveModel(WithPorts(MainBlock({Op("elementwise_mul", "X=x Y=w", "Out=y")}),
                      "x", "y", {{"w", Floats({1}, {0})}}),
            folder_ / "in/cnn.pdmodel");
  // The gradient is always -4.
  SaveNpy(Floats({1}, {4}), folder_ / "x.npy");
  SaveNpy(Floats({1}, {1000}), folder_ / "labels.npy");
  const auto weight_after = [&](const std::string& flag) {
    EXPECT_EQ(
        Runner(Arguments(flag, {"--loss=l1", "--optimizer=sgd",
                                "--learning_rate=1", "--epochs=20", flag}))
            .error,
        "");
    return *Result(flag).parameters["w"].Get<Tensor>().data<float>();
  };
  EXPECT_EQ(weight_after("--seed=0"), 20 * 4);
  EXPECT_NEAR(weight_after("--clip_norm=0.5"), 20 * 0.5, 1e-4);
  // Two steps warm up, and the other 18 have rates that add up to 9.5.
  EXPECT_NEAR(weight_after("--schedule=cosine"), (0.5 + 1 + 9.5) * 4, 1e-4);
  EXPECT_TRUE(Refuses(Arguments("out", {"--schedule=linear"}), {"cosine"}));
  EXPECT_TRUE(Refuses(Arguments("out", {"--validation=a.txt"}), {"--data"}));
}

// Each step moves w down by the sum of its samples.
class TrainOnSums : public TrainCommand {
 protected:
  TrainOnSums() {
    Model model = WithPorts(
        MainBlock(
            {Op("elementwise_mul", "X=x Y=w", "Out=y"),
             Op("reduce_sum", "X=y", "Out=loss", {{"reduce_all", true}})}),
        "x", "loss", {{"w", Floats({1}, {0})}, {"rate", Floats({1}, {1})}});
    AppendBackward(model.program, "loss", {"w"});
    model.program.blocks[0].ops.push_back(
        Op("sgd", "Param=w Grad=w@GRAD LearningRate=rate", "ParamOut=w",
           {{"op_role", 2}}));
    SaveModel(model, folder_ / "in/main.pdmodel");
    // The stored weight comes before this one.
    SaveModel({MainBlock({Fill("w", 100, DType::kFloat32)})},
              folder_ / "in/startup.pdmodel");
    SaveNpy(Floats({5}, {1, 2, 4, 8, 16}), folder_ / "x.npy");
  }
  Strings Arguments(int epochs) const {
    return {"train",
            folder_ / "in/main.pdmodel",
            "--startup=" + (folder_ / "in/startup.pdmodel").string(),
            "x=" + (folder_ / "x.npy").string(),
            "--loss=loss",
            "--fetch=y",
            "--batch_size=2",
            StrCat("--epochs=", epochs),
            "--output_dir=" + (folder_ / "out").string()};
  }
  float Weight() const {
    return *Result("out").parameters["w"].Get<Tensor>().data<float>();
  }
};

TEST_F(TrainOnSums, EachEpochTakesEverySampleOnce) {
  EXPECT_THAT(Runner(Arguments(2)).out, HasSubstr("step 6/6"));
  EXPECT_EQ(Weight(), -2 * 31);
}

TEST_F(TrainOnSums, ACheckpointThatCountedFullBatchesGoesOnFromItsEpoch) {
  // Release 0.1 wrote it after one epoch of two steps, which left out one
  // sample.
  std::filesystem::create_directory(folder_ / "out");
  std::filesystem::copy(SourcePath("tests/training/full_batches.checkpoint"),
                        folder_ / "out/checkpoint");
  EXPECT_THAT(Runner(Arguments(1)).out, HasSubstr("nothing is left"));
  const float first = Weight();
  EXPECT_LT(first, 0);
  EXPECT_THAT(Runner(Arguments(2)).out, HasSubstr("resuming after step 3"));
  EXPECT_EQ(Weight(), first - 31);
}

#ifdef PADDLE_OPS_MPIRUN
Strings OnTwoRanks(Strings arguments) {
  arguments.insert(arguments.begin(),
                   {"--allow-run-as-root", "--oversubscribe", "--mca", "btl",
                    "self,vader", "-n", "2", BuiltPath("paddle-ops")});
  return arguments;
}

TEST_F(TrainOnSums, TwoRanksShareEvenABatchOfOneUnderAnyLauncher) {
  Strings arguments = OnTwoRanks(Arguments(1));
  // This leaves what `srun --mpi=pmix` gives.
  arguments.insert(
      std::find(arguments.begin(), arguments.end(), BuiltPath("paddle-ops")),
      {"env", "-u", "OMPI_COMM_WORLD_SIZE"});
  const CommandResult result = RunBuilt(PADDLE_OPS_MPIRUN, arguments);
  ASSERT_EQ(result.status, 0) << result.error;
  EXPECT_EQ(result.out.find("epoch 1/1"), result.out.rfind("epoch 1/1"));
  EXPECT_EQ(Weight(), -31);
}

TEST_F(TrainCommand, TwoRanksEndWithTheWeightsOfOneEvenAfterOneDies) {
  // The shards are unequal.
  const Strings flags = {"--epochs=3", "--optimizer=momentum",
                         "--learning_rate=0.02"};
  ASSERT_EQ(Runner(Arguments("one", flags)).status, 0);
  const CommandResult two =
      RunBuilt(PADDLE_OPS_MPIRUN, OnTwoRanks(Arguments("two", flags)));
  ASSERT_EQ(two.status, 0) << two.error;
  EXPECT_TRUE(SameWeights(Result("two"), Result("one"), 1e-5));

  Command job(
      PADDLE_OPS_MPIRUN,
      OnTwoRanks(Arguments("two", {"--epochs=1000000", "--optimizer=momentum",
                                   "--checkpoint_seconds=0"})));
  AwaitNewCheckpoint("two");
  int rank = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::ifstream status(entry.path() / "stat");
    int pid = 0;
    int parent = 0;
    std::string word;
    if (status >> pid >> word >> word >> parent && parent == job.pid())
      rank = std::max(rank, pid);
  }
  kill(rank > 0 ? rank : job.pid(), SIGKILL);
  EXPECT_GT(job.Wait().status, 0);
  const CommandResult resumed =
      RunBuilt(PADDLE_OPS_MPIRUN, OnTwoRanks(Arguments("two", flags)));
  EXPECT_EQ(resumed.status, 0) << resumed.error;
  EXPECT_THAT(resumed.out, HasSubstr("resuming after step"));
  EXPECT_FALSE(SameWeights(Result("two"), Result("one"), 1e-5));
}
#endif

// The runner's float32 gradients of the logits, against differences in float64
// along the gradient itself.
void CheckGradCommand(const char* name, const Shape& shape,
                      const std::string& logits, const std::string& parameter) {
  const TempFolder folder;
  std::mt19937 random(1);
  Model model = LoadModel(SharedPath("models") / name);
  const std::string input = model.program.Feeds()[0].name;
  model.parameters[input] = RandomFloats(shape, random);
  SaveNpy(model.parameters[input].Get<Tensor>(), folder / "x.npy");
  const CommandResult result =
      Runner({"grad", SharedPath("models") / name,
              StrCat(input, "=", (folder / "x.npy").string()),
              StrCat("--wrt=", input, ",", parameter), "--loss=" + logits,
              "--output_dir=" + folder.path().string()});
  ASSERT_EQ(result.status, 0) << result.error;
  for (auto& [key, value] : model.parameters)
    value = value.Get<Tensor>().Cast(DType::kFloat64);
  Executor forward(model.program, {.threads = 1});
  int index = 0;
  for (const std::string& wrt : {input, parameter}) {
    const Reals gradient =
        LoadNpy(folder / StrCat(index++, ".npy")).ToVector<double>();
    const double norm = std::sqrt(std::inner_product(
        gradient.begin(), gradient.end(), gradient.begin(), 0.0));
    const auto loss_at = [&](double step) {
      Scope scope;
      for (const auto& [key, value] : model.parameters) scope.Var(key) = value;
      auto* values = scope.Var(wrt).Mutable<Tensor>().mutable_data<double>();
      for (const double slope : gradient) *values++ += step * slope / norm;
      forward.Run(scope);
      const Reals terms = ValuesOf(scope, logits);
      return std::accumulate(terms.begin(), terms.end(), 0.0);
    };
    ASSERT_GT(norm, 1e-4) << wrt;
    EXPECT_NEAR((loss_at(1e-7) - loss_at(-1e-7)) / 2e-7 / norm, 1, 1e-3)
        << name << " " << wrt;
  }
}

TEST_F(SharedFilesTest, GradMatchesFiniteDifferences) {
  CheckGradCommand("fit_a_line", {2, 13}, "fc_0.tmp_1", "fc_0.w_0");
  CheckGradCommand("resnet_cifar_2018", {1, 3, 32, 32}, "fc_0.tmp_1",
                   "conv2d_0.w_0");
  CheckGradCommand("ppocr_v2.0_cls", {1, 3, 48, 64}, "linear_1.tmp_1",
                   "conv2d_10.w_0");
}

// They take minutes under the sanitizers.
#ifndef PADDLE_OPS_SANITIZED
int CountAfter(const std::string& text, const std::string& words) {
  return std::stoi(text.substr(text.rfind(words) + words.size()));
}

TEST_F(SharedFilesTest, TheTrainingExamplesLearn) {
  const TempFolder folder;
  EXPECT_GT(CountAfter(RunBuilt("train_classifier", {folder / "a.pdmodel"}).out,
                       "right on "),
            950);
  EXPECT_GE(
      CountAfter(RunBuilt("fine_tune", {SharedPath("models/resnet_cifar_2018"),
                                        folder / "b.pdmodel"})
                     .out,
                 "and on "),
      95);
}
#endif

}  // namespace

}  // namespace paddle_ops

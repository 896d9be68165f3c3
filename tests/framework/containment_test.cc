// What a host can keep a program from: memory, files and its own buffers.
#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/core/channel_state.h"
#include "tests/support/support.h"

namespace paddle_ops {

namespace {

constexpr size_t kMegabyte = 1 << 20;

OpDesc FillByShape() {
  return Op("fill_constant", "ShapeTensor=n", "Out=a",
            {{"value", 1.0}, {"dtype", DType::kFloat32}});
}

TEST(MemoryLimit, RefusesALargeRunAndServesTheNext) {
  Predictor predictor(
      WithPorts(MainBlock({FillByShape(), Op("reduce_sum", "X=a", "Out=y")}),
                "n", "y"),
      {.memory_limit = kMegabyte});
  for (int round = 0; round < 3; ++round) {
    predictor.SetInput("n", Longs({1}, {1 << 20}));
    EXPECT_TRUE(Throws([&] { predictor.Run(); },
                       {"fill_constant", "memory limit of 1048576"},
                       ErrorCode::kResourceExhausted));
    predictor.SetInput("n", Longs({1}, {200'000}));
    predictor.Run();
    EXPECT_EQ(*predictor.Output(0).data<float>(), 200'000);
  }
}

TEST(MemoryLimit, CoversFoldingAndTasks) {
  EXPECT_TRUE(Throws(
      [&] {
        Predictor(
            WithPorts(MainBlock({Fill("n", 1e9), FillByShape()}), "", "a"),
            {.memory_limit = kMegabyte})
            .Run();
      },
      {"memory limit"}));
  Program program;
  const int task =
      program.AddBlock(0, {{"a"}}, {FillByShape(), Send("c", "a")});
  program.blocks[0].ops = {MakeChannel("c"), Go(task), Receive("c", "y")};
  Predictor predictor(WithPorts(program, "n", "y"),
                      {.memory_limit = kMegabyte});
  predictor.SetInput("n", Longs({1}, {1 << 20}));
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"memory limit"}));
}

TEST(MemoryLimit, CoversAFoldedResultWhoseSizeDependsOnData) {
  const Model model = WithPorts(
      MainBlock(
          {Fill("one", 1, DType::kFloat32),
           Op("repeat_interleave", "X=one", "Out=many", {{"Repeats", 1 << 19}}),
           Op("reduce_sum", "X=many", "Out=y")}),
      "", "y");
  EXPECT_TRUE(
      Throws([&] { Predictor(model, {.memory_limit = kMegabyte}).Run(); },
             {"repeat_interleave", "memory limit"}));
  Predictor roomy(model, {.memory_limit = 4 * kMegabyte});
  EXPECT_EQ(CountSteps(roomy)["repeat_interleave"], 0);
  EXPECT_EQ(*roomy.Output(0).data<float>(), 1 << 19);
}

TEST(MemoryLimit, CoversAnUnfoldedImage) {
  for (const char* type : {"conv2d", "conv2d_transpose"}) {
    Predictor predictor(
        WithPorts(MainBlock({Op(type, "Input=x Filter=w", "Output=y")}), "x,w",
                  "y"),
        {.memory_limit = kMegabyte});
    predictor.SetInput("x", Tensor(DType::kFloat64, {1, 1, 64, 64}));
    predictor.SetInput("w", Tensor(DType::kFloat64, {1, 1, 32, 32}));
    EXPECT_TRUE(Throws([&] { predictor.Run(); }, {type, "memory limit"}));
  }
}

TEST(FixedLimits, AreNamedWhenTheyArePassed) {
  const auto refused = [](const Program& program, const std::string& limit) {
    return Throws([&] { Predictor(Model{program}).Run(); }, {limit});
  };
  Program nested;
  OpDesc inner = Fill("a", 1);
  for (int depth = 0; depth < 101; ++depth)
    inner = If("yes", nested.AddBlock(0, {}, {inner}));
  nested.blocks[0].ops = {Fill("yes", 1, DType::kBool), inner};
  EXPECT_TRUE(refused(nested, "limit of 100"));
  EXPECT_TRUE(refused(MainBlock({Fill("i", 1 << 24),
                                 Op("write_to_array", "X=i I=i", "Out=array")}),
                      "16777216"));

  Program readers =
      MainBlock({MakeChannel("queue", 0, VarKind::kTensorArray),
                 Op("create_py_reader", "blocking_queue=queue", "Out=r"),
                 Fill("yes", 1, DType::kBool), While("yes", 1)});
  readers.AddBlock(0, {},
                   {Op("create_batch_reader", "UnderlyingReader=r", "Out=r",
                       {{"batch_size", 1}})});
  EXPECT_TRUE(refused(readers, "limit of 100"));
}

TEST(FixedLimits, DoNotBoundAChainOfChannelsThatHoldEachOther) {
  const std::weak_ptr<ChannelState> watched = [] {
    Channel last(VarKind::kChannel, 1);
    auto first = ChannelState::Of(last).weak_from_this();
    for (int i = 0; i < 200'000; ++i) {
      Channel next(VarKind::kChannel, 1);
      next.Send(last);
      last = std::move(next);
    }
    return first;
  }();
  EXPECT_TRUE(watched.expired());
}

TEST(FailedRun, LeavesPersistableStateThatItCouldNotReplace) {
  Predictor predictor(
      WithPorts(MainBlock({Op("scale", "X=state", "Out=y", {{"scale", 2.0}}),
                           Op("gather", "X=table Index=ids", "Out=state")}),
                "ids", "y",
                {{"state", Floats({1}, {5})}, {"table", Floats({2}, {1, 2})}}));
  predictor.SetInput("ids", Longs({2}, {0, 9}));
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"gather"}));
  predictor.SetInput("ids", Longs({1}, {1}));
  for (const float want : {10.0F, 4.0F}) {
    predictor.Run();
    EXPECT_TRUE(Matches(predictor.Output(0), Floats({1}, {want})));
  }
}

TEST(ReleaseMemory, FreesTheArenaAndKeepsTheRest) {
  Predictor predictor(
      WithPorts(MainBlock({FillByShape(), Op("reduce_sum", "X=a", "Out=s"),
                           Op("elementwise_add", "X=total Y=s", "Out=total")}),
                "n", "total", {{"total", Floats({1}, {0})}}));
  predictor.SetInput("n", Longs({1}, {1 << 18}));
  for (int run = 1; run <= 3; ++run) {
    predictor.Run();
    EXPECT_GE(predictor.ReleaseMemory(), kMegabyte);
    EXPECT_EQ(predictor.ReleaseMemory(), 0U);
    EXPECT_EQ(*predictor.Output(0).data<float>(), run << 18);
  }
}

TEST(BorrowedInput, IsNeitherWrittenNorKept) {
  std::vector<float> own = {1, -2};
  Program program =
      MainBlock({Op("assign", "X=kept", "Out=before"),
                 Op("assign", "X=x", "Out=kept"), Op("relu", "X=z", "Out=z")});
  Predictor predictor(
      WithPorts(program, "x,z", "before,x", {{"kept", Floats({2}, {0, 0})}}),
      {.optimize = false});
  for (const char* name : {"x", "z"})
    predictor.SetInput(name,
                       Tensor::Borrowing(DType::kFloat32, {2}, own.data()));
  predictor.Run();
  EXPECT_EQ(own, (std::vector<float>{1, -2}));
  const Tensor fetched = predictor.Output("x");
  own = {7, 8};
  predictor.Run();
  EXPECT_TRUE(Matches(fetched, Floats({2}, {1, -2})));
  EXPECT_TRUE(Matches(predictor.Output("before"), Floats({2}, {1, -2})));
}

class FileOperators : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(granted_);
    scope_.Var("a") = WithLod(Floats({2}, {1, 2}), {{0, 2}});
    scope_.Var("b") = Longs({1}, {3});
  }
  void Run(const OpDesc& op) {
    Executor(MainBlock({op}), {.file_folder = granted_}).Run(scope_);
  }
  Tensor Value(const std::string& name) {
    return scope_.Get(name).Get<Tensor>();
  }

  TempFolder folder_;
  std::filesystem::path granted_ = folder_ / "granted";
  Scope scope_;
};

TEST_F(FileOperators, SaveAndLoad) {
  const AttrMap both = {{"file_path", "new/both"}, {"overwrite", false}};
  Run(Op("save_combine", "X=a,b", "", both));
  Run(Op("load_combine", "", "Out=c,d", both));
  EXPECT_TRUE(Matches(Value("c"), Value("a")));
  EXPECT_TRUE(Matches(Value("d"), Value("b")));
  EXPECT_TRUE(Throws([&] { Run(Op("save", "X=a", "", both)); }, {"overwrite"}));
  Run(Op(
      "save", "X=a", "",
      {{"file_path", (granted_ / "half").string()}, {"save_as_fp16", true}}));
  Run(Op("load", "", "Out=e", {{"file_path", "half"}}));
  EXPECT_TRUE(Matches(Value("e"), Value("a").Cast(DType::kFloat16)));
}

TEST_F(FileOperators, StayInsideTheGrantedFolder) {
  WriteFile(folder_ / "outside", "kept");
  std::filesystem::create_directory_symlink(folder_.path(), granted_ / "link");
  for (const std::string& path :
       Strings{"../outside", folder_ / "outside", "link/outside",
               "missing/../link/outside", "../granted2/a", ".", ""}) {
    EXPECT_TRUE(Throws(
        [&] {
          Run(Op("save", "X=a", "", {{"file_path", path}}));
        },
        {"granted folder"}))
        << path;
    EXPECT_TRUE(Throws(
        [&] {
          Run(Op("load", "", "Out=c", {{"file_path", path}}));
        },
        {"granted folder"}))
        << path;
  }
  EXPECT_EQ(ReadFile(folder_ / "outside"), "kept");
  granted_.clear();
  EXPECT_TRUE(Throws(
      [&] {
        Run(Op("save", "X=a", "", {{"file_path", "a"}}));
      },
      {"file_folder"}));
}

}  // namespace

}  // namespace paddle_ops

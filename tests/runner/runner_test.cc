#include <nlohmann/json.hpp>
#include <string>

#include "tests/support/command.h"

namespace paddle_ops {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

class RunnerTest : public testing::Test {
 protected:
  // Saves a program from `x` to `y`, and returns its path.
  std::string Save(const Program& program, DType dtype = DType::kFloat32) {
    Model model = WithPorts(program, "x", "y");
    model.program.blocks[0].vars.push_back(
        {.name = "x", .dtype = dtype, .dims = Ints{-1, 2}});
    SaveModel(model, folder_ / "a.pdmodel");
    return folder_ / "a";
  }
  std::string Give(const Tensor& tensor, const std::string& name = "x") {
    SaveNpy(tensor, folder_ / "in.npy");
    return StrCat(name, "=", (folder_ / "in.npy").string());
  }

  const Program negate_ =
      MainBlock({Op("scale", "X=x", "Out=y", {{"scale", -1.0}})});
  const Tensor pair_ = Floats({1, 2}, {1, 2});
  TempFolder folder_;
};

TEST_F(RunnerTest, WritesOutputsAndConvertsNumPysDefaultTypes) {
  const CommandResult result =
      Runner({"run", Save(negate_), Give(pair_.Cast(DType::kFloat64)),
              "--lod=x:0,1", "--output_dir", folder_ / "new/out"});
  EXPECT_EQ(result.error, "");
  EXPECT_EQ(result.out, "y: float32 [1, 2] lod [[0, 1]] [-1, -2]\n");
  EXPECT_TRUE(
      Matches(LoadNpy(folder_ / "new/out/0.npy"), Floats({1, 2}, {-1, -2})));
  const std::string narrow = Save(negate_, DType::kInt32);
  EXPECT_EQ(Runner({"run", narrow, Give(Longs({1, 2}, {1, 2}))}).out,
            "y: int32 [1, 2] [-1, -2]\n");
  EXPECT_TRUE(Refuses({"run", narrow, Give(Longs({1, 2}, {1, 5'000'000'000}))},
                      {"5000000000 does not fit"}));
}

TEST_F(RunnerTest, ListsTheExpectedInputs) {
  const std::string model = Save(negate_);
  EXPECT_TRUE(Refuses({"run", model}, {"'x'", "float32"}));
  EXPECT_TRUE(
      Refuses({"run", model, Give(pair_, "z")}, {"'z'", "x", "float32"}));
  EXPECT_TRUE(Refuses({"run", model, Give(pair_.Cast(DType::kInt32))},
                      {"int32", "float32"}));
  EXPECT_TRUE(Refuses({"run", model, "x=absent.npy"}, {"absent.npy"}));
}

TEST_F(RunnerTest, NamesOperatorsKernelsAndShapes) {
  EXPECT_TRUE(Refuses({"run", Save(MainBlock({Op("foo", "X=x", "Out=t"),
                                              Op("bar", "X=t", "Out=y")}))},
                      {"bar, foo"}));
  EXPECT_TRUE(Refuses(
      {"run", Save(MainBlock({Op("softmax", "X=x", "Out=y")}), DType::kInt64),
       Give(Longs({1, 2}, {1, 2}))},
      {"int64", "float32, float64"}));
  EXPECT_TRUE(
      Refuses({"run", Save(MainBlock({Op("matmul_v2", "X=x Y=x", "Out=y")})),
               Give(pair_)},
              {"block 0", "matmul_v2", "'x' float32[1, 2]"}));
}

TEST_F(RunnerTest, HasHelpAndRefusesBadUsage) {
  EXPECT_THAT(Runner({"--help"}).out, HasSubstr("--threads"));
  EXPECT_EQ(Runner({"--version"}).out, StrCat("paddle-ops ", Version(), "\n"));
  EXPECT_TRUE(Refuses({}, {"give a command"}));
  EXPECT_TRUE(Refuses({"run", "a", "--thread=1"}, {"unknown flag"}));
  EXPECT_TRUE(Refuses({"run", "a", "--threads=many"}, {"'many'"}));
}

TEST_F(RunnerTest, StopsAnEndlessLoop) {
  Program program;
  const int body = program.AddBlock(0, {}, {Op("assign", "X=x", "Out=y")});
  program.blocks[0].ops = {Fill("yes", 1, DType::kBool), While("yes", body)};
  EXPECT_TRUE(Refuses({"run", Save(program), Give(pair_), "--timeout=0.05"},
                      {"timed out"}));
}

TEST_F(RunnerTest, TakesAShapeAsUsersSpellIt) {
  for (const char* input :
       {"x=3X2", "x=3,2", "x=[3, 2]", "x=(3, 2)", "x=3*2", "x=(2,)"})
    EXPECT_THAT(Runner({"bench", Save(negate_), input, "--runs=1"}).out,
                testing::HasSubstr("median_ms"))
        << input;
  EXPECT_THAT(Runner({"run", Save(negate_), "x=3,2"}).error,
              testing::HasSubstr("only bench makes up values"));
}

TEST_F(RunnerTest, PrintsTheJsonThatScriptsRead) {
  const Json bench = Json::parse(
      Runner({"bench", Save(negate_), "x=3x2", "--runs=2", "--json"}).out);
  for (const char* key :
       {"load_ms", "first_run_ms", "median_ms", "p99_ms", "peak_rss_mb"})
    EXPECT_GT(bench.at(key), 0) << key;
  const std::string odd = Save(MainBlock({Op("a\"b", "X=x", "Out=y")}));
  const Json facts = Json::parse(Runner({"inspect", odd, "--json"}).out);
  EXPECT_EQ(facts["unsupported_ops"], Json::array({"a\"b"}));
  EXPECT_EQ(facts["inputs"][0]["shape"], Json::array({-1, 2}));
  EXPECT_THAT(Runner({"inspect", odd, "--dot"}).out,
              HasSubstr(R"(label="a\"b")"));
  const Json ops = Json::parse(Runner({"ops", "fill_any", "--json"}).out);
  EXPECT_THAT(ops[0]["kernels"]["cpu"].get<Strings>(),
              testing::IsSupersetOf(
                  {"bool", "int32", "int64", "float16", "float32", "float64"}));
}

TEST_F(RunnerTest, TheBundledExampleRunsLogsAndTraces) {
  const CommandResult result =
      Runner({"run", SourcePath("examples/core_five.pbtxt"), "--v=3",
              "--profile", "--trace", folder_ / "trace.json"});
  EXPECT_THAT(result.out, HasSubstr("[0.25, 0.25, 0.25, 0.25]"));
  EXPECT_THAT(result.out, HasSubstr("GFLOP/s"));
  EXPECT_THAT(result.error, HasSubstr("marker"));
  Strings names;
  const Json trace = Json::parse(ReadFile(folder_ / "trace.json"));
  for (const Json& event : trace["traceEvents"]) names.push_back(event["name"]);
  EXPECT_THAT(names,
              testing::IsSupersetOf({"marker_forward_B", "marker_forward_E",
                                     "conditional_block_infer", "fill_any"}));
}

TEST(Examples, GiveTheResultsThatTheDocsShow) {
  EXPECT_THAT(RunBuilt("build_program", {}).out,
              testing::StartsWith("1024 after 10 steps"));
  EXPECT_EQ(RunBuilt("pipeline", {}).out, "total 338450\n");
}

TEST_F(SharedCasesTest, ThePredictExampleRunsAModel) {
  EXPECT_THAT(
      RunBuilt("predict",
               {SharedPath("models/ppocr_v2.0_cls"),
                SharedPath("cases/ppocr_v2.0_cls/upright_and_flipped/x.npy")})
          .out,
      HasSubstr("float32[2, 2], starting with"));
}

}  // namespace
}  // namespace paddle_ops

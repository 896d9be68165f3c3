// Replays small programs as each Paddle release exports them.

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "tests/operators/fixtures.h"

namespace paddle_ops {
namespace {

struct Export {
  std::string name;
  nlohmann::json record;
};

const std::vector<Export>& AllExports() {
  static const std::vector<Export> exports = [] {
    std::vector<Export> all;
    for (const auto& [release, suffix] : {std::pair("2.6.2", "_v2"),
                                          {"3.3.1", "_v3"},
                                          {"3.3.1-protobuf", "_v3_protobuf"}}) {
      for (nlohmann::json& record :
           ReadFixtures(StrCat("exports_", release, ".jsonl"))) {
        all.push_back({StrCat(record["name"].get<std::string>(), suffix),
                       std::move(record)});
      }
    }
    return all;
  }();
  return exports;
}

class Exported : public testing::TestWithParam<size_t> {};

TEST_P(Exported, MatchesPaddleAsItIsAndConverted) {
  const nlohmann::json& record = AllExports()[GetParam()].record;
  const TempFolder folder;
  const Model original{ParseProgram(record["program"])};
  SaveModel(original, folder / "a.pdmodel");
  SaveModel(original, folder / "a.pbtxt");
  std::array predictors = {
      Predictor(original, {.threads = 1, .optimize = false}),
      Predictor::Load(folder / "a.pdmodel", {.threads = 1}),
      Predictor::Load(folder / "a.pbtxt", {.threads = 1})};
  for (Predictor& predictor : predictors) {
    for (const VarDesc& input : predictor.inputs())
      predictor.SetInput(input.name, ReadTensor(record["inputs"][input.name]));
    for (int run = 0; run < 2; ++run) {
      predictor.Run();
      ASSERT_EQ(predictor.outputs().size(), record["outputs"].size());
      for (size_t i = 0; i < predictor.outputs().size(); ++i) {
        ASSERT_TRUE(Matches(WithLod(predictor.Output(i), {}),
                            ReadTensor(record["outputs"][i]), 2e-5))
            << "output " << i;
      }
    }
  }
}
INSTANTIATE_TEST_SUITE_P(Table, Exported,
                         testing::Range<size_t>(0, AllExports().size()),
                         [](const auto& test) {
                           return AllExports()[test.param].name;
                         });

// Paddle 3.3.1 gives the axes as an operand, so no recorded export does this.
TEST(Exports, FrobeniusNormMayHaveItsAxesAsAnAttribute) {
  const Program program = ParseProgram(
      R"({"base_code":{"magic":"pir","version":1},"program":{"regions":[{"blocks":[{"ops":[
      {"#":"1.data","A":[{"N":"name","AT":{"#":"0.a_str","D":"x"}}],
       "O":[{"%":1,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[2,1,2]]}}]},
      {"#":"1.frobenius_norm","A":[{"N":"axis","AT":{"#":"0.a_intarray","D":[0,1]}}],
       "I":[{"%":1}],
       "O":[{"%":2,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[2]]}}]},
      {"#":"1.fetch","A":[{"N":"name","AT":{"#":"0.a_str","D":"y"}}],"I":[{"%":2}]}
    ]}]}]}})");
  Predictor predictor(Model{program}, {.threads = 1});
  predictor.SetInput("x", Floats({2, 1, 2}, {3, 5, 4, 12}));
  predictor.Run();
  EXPECT_TRUE(Matches(predictor.Output(0), Floats({2}, {5, 13})));
}

}  // namespace
}  // namespace paddle_ops

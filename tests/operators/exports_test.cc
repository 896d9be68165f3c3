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
    for (const char* release : {"2.6.2", "3.3.1"}) {
      for (nlohmann::json& record :
           ReadFixtures(StrCat("exports_", release, ".jsonl"))) {
        all.push_back(
            {StrCat(record["name"].get<std::string>(), "_v", release[0]),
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

}  // namespace
}  // namespace paddle_ops

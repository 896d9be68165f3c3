#include <cstdint>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/other_back_ends.h"

namespace paddle_ops {
namespace {

constexpr double kTolerance = 1e-3;

Tensor RunCase(Predictor& predictor, const std::filesystem::path& folder) {
  predictor.SetInput("x", LoadNpy(folder / "x.npy"));
  predictor.Run();
  return predictor.Output(0);
}

TEST_F(SharedCasesTest, EveryCaseMatchesThroughOnePredictorForEachModel) {
  int cases = 0;
  for (const auto& model :
       std::filesystem::directory_iterator(SharedPath("cases"))) {
    for (const Options& options : {Options{.threads = 1},
                                   {.threads = 2},
                                   {.threads = 1, .optimize = false},
                                   {.threads = 2, .optimize = false}}) {
      Predictor predictor = Predictor::Load(
          SharedPath("models") / model.path().filename(), options);
      // The second round runs on the memory plan that the first one made.
      for (int round = 0; round < (options.optimize ? 2 : 1); ++round) {
        for (const auto& folder : std::filesystem::directory_iterator(model)) {
          EXPECT_TRUE(Matches(RunCase(predictor, folder),
                              LoadNpy(folder.path() / "expected_0.npy"),
                              kTolerance))
              << folder;
          ++cases;
        }
      }
    }
  }
  EXPECT_GE(cases, 6 * 6);
}

TEST_F(SharedCasesTest, CasesThatWereOnceWrongGivePaddlesAnswers) {
  int outputs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(
           SharedPath("failing/right-answers"))) {
    const std::filesystem::path& folder = entry.path();
    const auto about = nlohmann::json::parse(ReadFile(folder / "case.json"));
    for (const bool optimize : {true, false}) {
      Predictor predictor =
          Predictor::Load(folder / "model", {.optimize = optimize});
      int index = 0;
      for (const std::string name : about["inputs"])
        predictor.SetInput(name,
                           LoadNpy(folder / StrCat("in_", index++, ".npy")));
      predictor.Run();
      for (size_t i = 0; i < predictor.outputs().size(); ++i, ++outputs) {
        const Tensor want = LoadNpy(folder / StrCat("want_", i, ".npy"));
        EXPECT_TRUE(Matches(predictor.Output(i), want,
                            IsFloat(want.dtype()) ? kTolerance : 0))
            << folder;
      }
    }
  }
  EXPECT_GE(outputs, 2 * 12);
}

using SharedCases = OnOtherBackEnds<SharedCasesTest>;

TEST_P(SharedCases, Match) {
  for (const auto& model :
       std::filesystem::directory_iterator(SharedPath("cases"))) {
    Predictor predictor = Predictor::Load(
        SharedPath("models") / model.path().filename(), options());
    for (const auto& folder : std::filesystem::directory_iterator(model)) {
      const int64_t before = stand_in::Count().downloaded_bytes;
      const Tensor result = RunCase(predictor, folder);
      EXPECT_TRUE(Matches(result, LoadNpy(folder.path() / "expected_0.npy"),
                          kTolerance))
          << folder;
      EXPECT_EQ(stand_in::Count().downloaded_bytes - before,
                options().place == TestPlace() ? result.bytes() : 0)
          << folder;
    }
  }
}

TEST_P(SharedCases, RecognitionIsNearInSixteenBits) {
  const std::filesystem::path folder =
      SharedPath("cases/ppocr_v2.0_rec_en/joint");
  for (const auto& [precision, tolerance] :
       {std::pair(Precision::kFloat16, 1e-2), {Precision::kBfloat16, 8e-2}}) {
    Options narrow = options();
    narrow.precision = precision;
    Predictor predictor =
        Predictor::Load(SharedPath("models/ppocr_v2.0_rec_en"), narrow);
    EXPECT_TRUE(Matches(RunCase(predictor, folder),
                        LoadNpy(folder / "expected_0.npy"), tolerance));
  }
}

// Without the libraries, our own product kernels would take minutes here.
std::vector<OtherBackEnd> BackEndsWithLibraries() {
  std::vector<OtherBackEnd> all = OtherBackEnds();
  std::erase_if(all, [](const OtherBackEnd& each) {
    return each.name == "bare_test_device";
  });
  return all;
}
INSTANTIATE_TEST_SUITE_P(Each, SharedCases,
                         testing::ValuesIn(BackEndsWithLibraries()),
                         testing::PrintToStringParamName());

TEST_F(SharedCasesTest, RecognitionReadsTheWords) {
  const std::filesystem::path model = SharedPath("models/ppocr_v2.0_rec_en");
  Strings symbols = {""};
  std::ifstream dictionary(model / "en_dict.txt");
  for (std::string line; std::getline(dictionary, line);)
    symbols.push_back(line.substr(0, 1));
  symbols.emplace_back(" ");
  Predictor predictor = Predictor::Load(model);
  for (const auto& [name, word] :
       {std::pair("joint", "JOINT"), {"pain", "PAIN"}}) {
    const Tensor scores =
        RunCase(predictor, SharedPath("cases/ppocr_v2.0_rec_en") / name);
    std::string text;
    int64_t previous = 0;
    for (int64_t step = 0; step < scores.dim(1); ++step) {
      const float* row = scores.data<float>() + step * scores.dim(2);
      const int64_t best = std::max_element(row, row + scores.dim(2)) - row;
      if (std::exchange(previous, best) != best) text += symbols.at(best);
    }
    EXPECT_EQ(text, word);
  }
}

TEST_F(SharedCasesTest, AModelWithALoopRunsOptimisedOrNot) {
  std::mt19937 random(1);
  const Tensor x = RandomFloats({16, 3, 6, 288, 25, 2}, random);
  TensorArray results;
  for (const bool optimize : {true, false}) {
    Predictor predictor = Predictor::Load(
        SharedPath("models/efficientgcn_while"), {.optimize = optimize});
    predictor.SetInput("x", x);
    EXPECT_GT(CountSteps(predictor)["while"], 0);
    results.push_back(predictor.Output(0));
  }
  EXPECT_TRUE(Matches(results[0], results[1], kTolerance));
}

TEST_F(SharedCasesTest, AResultDoesNotDependOnEarlierSizesOrErrors) {
  const std::filesystem::path model = SharedPath("models/ppocr_v3_det");
  Predictor reused = Predictor::Load(model);
  std::mt19937 random(1);
  for (const Shape& shape :
       {Shape{1, 3, 32, 64}, {2, 3, 96, 32}, {1, 3, 32, 32}, {1, 3, 64, 128}}) {
    reused.SetInput("x", RandomFloats({1, 3, 40, 72}, random));
    EXPECT_TRUE(Throws([&] { reused.Run(); }, {"block 0", "do not broadcast"}));
    const Tensor x = RandomFloats(shape, random);
    Predictor fresh = reused.Clone();
    for (Predictor* predictor : {&reused, &fresh}) {
      predictor->SetInput("x", x);
      predictor->Run();
    }
    EXPECT_TRUE(Matches(reused.Output(0), fresh.Output(0)));
  }
}

}  // namespace
}  // namespace paddle_ops

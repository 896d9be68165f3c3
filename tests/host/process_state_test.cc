// The library shares its process with a host.
#include <gtest/gtest.h>

#include <cfenv>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <locale>
#include <random>
#include <string>
#include <vector>

#include "tests/operators/fixtures.h"
#include "tests/support/support.h"

namespace paddle_ops {

namespace {

// Every text that the library reads or writes has a part in it.
std::string Exercise() {
  const TempFolder folder;
  std::string text;
  Strings programs = {ReadFile(SourcePath("examples/core_five.pbtxt"))};
  for (const nlohmann::json& record : ReadFixtures("exports_3.3.1.jsonl"))
    programs.push_back(record["program"]);
  for (const std::string& program : programs) {
    SaveModel({ParseProgram(program)}, folder / "m.pbtxt");
    text += ReadFile(folder / "m.pbtxt");
  }
  Predictor predictor(Model{ParseProgram(programs[0])}, {.threads = 2});
  predictor.Run({std::chrono::seconds(60)});
  SaveNpy(Tensor(DType::kBool, {1234, 0}), folder / "a.npy");
  return StrCat(text, ReadFile(folder / "a.npy"),
                predictor.Output(0).ToVector<float>(),
                LoadNpy(folder / "a.npy"));
}

std::vector<void (*)(int)> SignalHandlers() {
  std::vector<void (*)(int)> handlers;
  for (int number = 1; number < 32; ++number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

TEST(ProcessState, SignalsAndRoundingStayAsTheyWere) {
  const auto before = SignalHandlers();
  std::fesetround(FE_UPWARD);
  Exercise();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(SignalHandlers(), before);
}

TEST(ProcessState, TinyNumbersAreNotFlushedAfterAConvolution) {
  std::mt19937 random(1);
  Predictor predictor(
      WithPorts(MainBlock({Op("conv2d", "Input=x Filter=w", "Output=y")}), "x",
                "y", {{"w", RandomFloats({16, 16, 3, 3}, random)}}));
  predictor.SetInput("x", RandomFloats({1, 16, 12, 12}, random));
  predictor.Run();
  const volatile float least = std::numeric_limits<float>::min();
  const volatile float half = least / 2;
  EXPECT_EQ(half * 2, float{least});
}

TEST(ProcessState, NumbersAreTheSameWithADecimalComma) {
  const std::string plain = Exercise();
  setenv("LOCPATH", PADDLE_OPS_LOCALE_DIR, 1);
  ASSERT_NE(std::setlocale(LC_NUMERIC, "de_DE"), nullptr);
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::locale::global(std::locale(std::locale::classic(), new Comma));
  EXPECT_TRUE(Exercise() == plain);
  Profiler profiler;
  Predictor(Model{MainBlock({Op("marker", "", "")})})
      .Run({.profiler = &profiler});
  EXPECT_EQ(profiler.SummaryTable().find(','), std::string::npos);
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  std::locale::global(std::locale::classic());
}

}  // namespace

}  // namespace paddle_ops

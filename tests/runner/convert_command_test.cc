#include <filesystem>
#include <string>

#include "tests/operators/fixtures.h"
#include "tests/support/command.h"

namespace paddle_ops {
namespace {

class ConvertCommand : public testing::Test {
 protected:
  // Converts a program that Paddle 3.3.1 exported.
  CommandResult Convert(const std::string& name) {
    for (const nlohmann::json& record : ReadFixtures("exports_3.3.1.jsonl")) {
      if (record["name"] == name) WriteFile(source_, record["program"]);
    }
    return Runner({"convert", source_, output_});
  }

  TempFolder folder_;
  const std::string source_ = folder_ / "source.json";
  const std::string output_ = folder_ / "out/model.pdmodel";
};

TEST_F(ConvertCommand, NamesWhatPaddleHasNoProtobufFormFor) {
  const CommandResult result = Convert("list_pop");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.error, "");
  EXPECT_EQ(result.out,
            "no protobuf form in Paddle 2.6.2 or 3.3.1: array_pop\n" + output_ +
                "\n");
}

TEST_F(ConvertCommand, TakesThePirSourceAndItsSavedFormForOneModel) {
  EXPECT_EQ(Convert("shapes").out, output_ + "\n");
  const std::string text = folder_ / "out/model.pbtxt";
  EXPECT_EQ(Runner({"convert", source_, text}).error, "");
  EXPECT_TRUE(std::filesystem::exists(output_));
  EXPECT_EQ(LoadProgram(text).program, LoadProgram(output_).program);
}

}  // namespace
}  // namespace paddle_ops

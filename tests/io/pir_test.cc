#include <string>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

std::string PirProgram(const std::string& ops, int version = 1) {
  return StrCat(R"({"base_code":{"magic":"pir","version":)", version,
                R"(},"program":{"regions":[{"blocks":[{"ops":[)", ops,
                "]}]}]}}");
}

std::string Parameter(const std::string& name, int id, int persistable) {
  return StrCat(R"({"#":"p","A":[0,1,1,")", name, R"("],"OA":[)", persistable,
                R"(,1,0],"O":{"%":)", id,
                R"(,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[2]]}}})");
}

TEST(Pir, StoresOnlyPersistableParametersInTheOrderOfTheirNames) {
  const Program program = ParseProgram(
      PirProgram(Parameter("w2", 1, 1) + "," + Parameter("state", 2, 0) + "," +
                 Parameter("w10", 3, 1)));
  EXPECT_THAT(program.Parameters(),
              testing::ElementsAre(testing::Field(&VarDesc::name, "w10"),
                                   testing::Field(&VarDesc::name, "w2")));
}

TEST(Pir, KeepsStopGradientForParametersAndDetach) {
  const auto marked = [](const char* type, int id) {
    return StrCat(R"(,{"#":"1.)", type, R"(","I":[{"%":1}],"O":[{"%":)", id,
                  R"(,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[2]]}}],)",
                  R"("OA":[{"N":"stop_gradient","AT":{"#":"0.a_array",)",
                  R"("D":[{"#":"0.a_bool","D":true}]}}]})");
  };
  const Program program = ParseProgram(PirProgram(
      Parameter("w", 1, 1) + marked("relu", 2) + marked("share_data", 3)));
  Strings stopped;
  for (const VarDesc& var : program.blocks[0].vars) {
    if (var.stop_gradient) stopped.push_back(var.name);
  }
  EXPECT_THAT(stopped, testing::ElementsAre(
                           "w", program.blocks[0].ops[1].Output("Out")));
}

TEST(Pir, NamesWhatItCannotRead) {
  EXPECT_TRUE(Throws([] { ParseProgram(PirProgram("", 5)); }, {"version 5"}));
  EXPECT_TRUE(
      Throws([] { ParseProgram(PirProgram("").substr(0, 50)); }, {"cut"}));
  EXPECT_TRUE(Throws([] { ParseProgram("{}"); }, {"not a Paddle program"}));
  EXPECT_TRUE(Throws(
      [] { ParseProgram(PirProgram(R"({"#":"1.relu","I":[{"%":7}]})")); },
      {"value 7"}));
  EXPECT_TRUE(
      Throws([] { Executor(ParseProgram(PirProgram(R"({"#":"1.novel"})"))); },
             {"pd_op.novel"}));
}

}  // namespace
}  // namespace paddle_ops

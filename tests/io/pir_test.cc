#include <string>

#include "paddle_ops/framework/training.h"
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
      Parameter("w", 1, 1) + marked("relu", 2) + marked("share_data_", 3)));
  Strings stopped;
  for (const VarDesc& var : program.blocks[0].vars) {
    if (var.stop_gradient) stopped.push_back(var.name);
  }
  EXPECT_THAT(stopped, testing::ElementsAre(
                           "w", program.blocks[0].ops[1].Output("Out")));
}

// A float32 operator, with numbers for its operands and its result.
std::string PirOp(const std::string& type, const Ints& operands, int result,
                  const std::string& more = "") {
  Strings ids;
  for (const int64_t id : operands) ids.push_back(StrCat(R"({"%":)", id, "}"));
  return StrCat(
      R"({"#":")", type, R"(","I":[)", StrJoin(ids), R"(],"O":[{"%":)", result,
      R"(,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[2]]}}])", more, "}");
}

// The last result of the operators, when value 1 is {1, -2}.
Reals LastResult(Strings ops) {
  ops.insert(ops.begin(), Parameter("w", 1, 1));
  const Program program = ParseProgram(PirProgram(StrJoin(ops)));
  Scope scope;
  scope.Var("w") = Floats({2}, {1, -2});
  Executor(program).Run(scope);
  return ValuesOf(scope, program.blocks[0].ops.back().Output("Out"));
}

TEST(Pir, AWriteShowsThroughDetach) {
  for (const int written : {2, 3}) {
    EXPECT_THAT(
        LastResult({PirOp("1.assign", {1}, 2), PirOp("1.share_data_", {2}, 3),
                    PirOp("1.abs_", {written}, 4), PirOp("1.add", {2, 3}, 5)}),
        testing::ElementsAre(2, 4));
  }
}

TEST(Pir, RunsTheDialectThatPaddlesPassesSave) {
  const std::string activation =
      R"(,"A":[{"N":"fuse_activation","AT":{"#":"0.a_str","D":"relu"}}])";
  EXPECT_THAT(LastResult({PirOp("onednn_op.add", {1, 1}, 2),
                          PirOp("onednn_op.fused_elementwise_add", {1, 2}, 3,
                                activation)}),
              testing::ElementsAre(3, 0));
  EXPECT_TRUE(Throws(
      [&] {
        LastResult({PirOp("onednn_op.add", {1, 1}, 2, activation)});
      },
      {"fuse_activation"}));
}

TEST(Pir, NoGradientPassesADetachThatIsWritten) {
  const std::string stops =
      R"(,"OA":[{"N":"stop_gradient","AT":{"#":"0.a_array",)"
      R"("D":[{"#":"0.a_bool","D":true}]}}])";
  const Strings ops = {PirOp("1.assign", {1}, 2),
                       PirOp("1.share_data_", {2}, 3, stops),
                       PirOp("1.abs_", {3}, 4), PirOp("1.add", {4, 4}, 5)};
  EXPECT_THAT(LastResult(ops), testing::ElementsAre(2, 4));
  Program program =
      ParseProgram(PirProgram(Parameter("w", 1, 1) + "," + StrJoin(ops)));
  const std::string loss = program.blocks[0].ops.back().Output("Out");
  EXPECT_TRUE(Throws([&] { AppendBackward(program, loss, {"w"}); },
                     {"share_data", "no gradient"}));
}

TEST(Pir, AResultThatWeDoNotComputeCannotBeFetched) {
  const std::string type =
      R"("TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[2]]})";
  const std::string ops = StrCat(
      Parameter("w", 1, 1), R"(,{"#":"1.reshape","I":[{"%":1}],"O":[{"%":2,)",
      type, R"(},{"%":3,)", type, "}]},",
      PirOp("1.fetch", {3}, 4,
            R"(,"A":[{"N":"name","AT":{"#":"0.a_str","D":"out"}}])"));
  EXPECT_TRUE(Throws([&] { Predictor({ParseProgram(PirProgram(ops))}); },
                     {"'out'", "'result 1' of reshape2"}));
}

TEST(Pir, RefusesAWriteThatShowsElsewhereOnlyAfterOneBranch) {
  const std::string passes_on =
      StrCat(R"({"blocks":[{"ops":[)", PirOp("2.yield", {2}, 0), "]}]}");
  const auto result = [&](int written, int read) {
    return LastResult(
        {PirOp("1.assign", {1}, 2), PirOp("1.is_empty", {1}, 3),
         PirOp("1.if", {3}, 4,
               StrCat(R"(,"regions":[)", passes_on, ",", passes_on, "]")),
         PirOp("1.abs_", {written}, 5), PirOp("1.add", {5, read}, 6)});
  };
  EXPECT_THAT(result(4, 4), testing::ElementsAre(2, 4));
  EXPECT_THAT(result(2, 2), testing::ElementsAre(2, 4));
  EXPECT_TRUE(Throws([&] { result(4, 2); }, {"abs_", "second name"}));
  EXPECT_TRUE(Throws([&] { result(2, 4); }, {"abs_", "second name"}));
}

TEST(Pir, NamesWhatItCannotRead) {
  EXPECT_TRUE(Throws([] { ParseProgram(PirProgram("", 5)); }, {"version 5"}));
  EXPECT_TRUE(
      Throws([] { ParseProgram(PirProgram("").substr(0, 50)); }, {"cut"}));
  EXPECT_TRUE(Throws([] { ParseProgram("{}"); }, {"not a Paddle program"}));
  EXPECT_TRUE(Throws(
      [] { ParseProgram(PirProgram(R"({"#":"1.relu","I":[{"%":7}]})")); },
      {"value 7"}));
  EXPECT_TRUE(Throws(
      [] { ParseProgram(PirProgram(R"({"#":"1.relu","I":[{"%":3e75}]})")); },
      {"an integer is expected"}));
  EXPECT_TRUE(
      Throws([] { Executor(ParseProgram(PirProgram(R"({"#":"1.novel"})"))); },
             {"pd_op.novel"}));
}

}  // namespace
}  // namespace paddle_ops

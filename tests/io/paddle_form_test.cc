// What is saved from a PIR program is what real Paddle reads. That it gives the
// same answers here is in tests/operators/exports_test.cc.

#include "paddle_ops/framework/io/paddle_form.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/paddle_signatures.h"
#include "paddle_ops/framework/io/protobuf_program.h"
#include "tests/operators/fixtures.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

std::map<std::string, Program> Exports(const char* release) {
  std::map<std::string, Program> programs;
  for (const nlohmann::json& record :
       ReadFixtures(StrCat("exports_", release, ".jsonl")))
    programs[record["name"]] = ParseProgram(record["program"]);
  return programs;
}

const std::map<std::string, Program>& PirExports() {
  static const auto programs = Exports("3.3.1");
  return programs;
}

std::vector<OpDesc> AllOps(const Program& program) {
  std::vector<OpDesc> ops;
  for (const BlockDesc& block : program.blocks)
    ops.insert(ops.end(), block.ops.begin(), block.ops.end());
  return ops;
}

// The first operator of that type in what an export is saved as.
OpDesc SavedOp(const std::string& name, const std::string& type) {
  const auto ops = AllOps(ToPaddleForm(PirExports().at(name)).program);
  return ops.at(std::ranges::find(ops, type, &OpDesc::type) - ops.begin());
}

Program FromPaddle3(std::vector<OpDesc> ops, std::vector<VarDesc> vars = {}) {
  Program program = MainBlock(std::move(ops));
  program.blocks[0].vars = std::move(vars);
  program.version = 3'003'000;
  return program;
}

OpDesc Saved(OpDesc op) {
  return ToPaddleForm(FromPaddle3({std::move(op)}))
      .program.blocks[0]
      .ops.back();
}

TEST(PaddleForm, AttributesHaveTheTypesThatPaddleItselfWrites) {
  std::map<std::pair<std::string, std::string>, AttrType> theirs;
  for (const auto& [name, program] : Exports("2.6.2")) {
    for (const OpDesc& op : AllOps(program)) {
      for (const auto& [key, value] : op.attrs) {
        // An empty list may have any type, and scalars have none of their own.
        if (value.ints.size() + value.reals.size() > 0 && key != "values" &&
            FindPaddleSignature(op.type)
                    .value_or(PaddleSignature())
                    .FindAttr(key) != nullptr)
          theirs[{op.type, key}] = value.type;
      }
    }
  }
  int checked = 0;
  for (const auto& [name, program] : PirExports()) {
    for (const OpDesc& op : AllOps(ToPaddleForm(program).program)) {
      for (const auto& [key, value] : op.attrs) {
        const auto found = theirs.find({op.type, key});
        if (found == theirs.end() || value.names_variables()) continue;
        // Paddle widens a list of integers as it reads it.
        EXPECT_TRUE(value.type == found->second ||
                    (value.type == AttrType::kLongs &&
                     FindPaddleSignature(op.type)
                             .value_or(PaddleSignature())
                             .FindAttr(key)
                             ->type == AttrType::kLongs))
            << name << ": " << key << " of " << op.type;
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 2000);
}

TEST(PaddleForm, EveryRequiredOutputIsThereAndDeclared) {
  for (const auto& [name, source] : PirExports()) {
    const Program program = ToPaddleForm(source).program;
    Strings declared;
    for (const BlockDesc& block : program.blocks) {
      for (const VarDesc& var : block.vars) declared.push_back(var.name);
    }
    for (const OpDesc& op : AllOps(program)) {
      const auto paddle =
          FindPaddleSignature(op.type).value_or(PaddleSignature());
      for (const PaddleSignature::Slot& slot : paddle.outputs) {
        if (slot.optional) continue;
        EXPECT_THAT(declared, testing::Contains(op.Output(slot.name)))
            << name << ": " << slot.name << " of " << op.type;
      }
    }
  }
  const OpDesc norm = SavedOp("batch_norm", "batch_norm");
  EXPECT_EQ(norm.Output("MeanOut"), norm.Input("Mean"));
  // Paddle must write the variable that later operators read, and not a spare
  // one.
  EXPECT_EQ(SavedOp("eig", "eigvals").outputs.size(), 1);
  EXPECT_NE(SavedOp("shapes", "reshape2").Output("XShape"), "");
}

TEST(PaddleForm, OnlyWhatPaddleLacksIsNamed) {
  std::map<std::string, Strings> gaps;
  for (const auto& [name, program] : PirExports())
    gaps.merge(ToPaddleForm(program).gaps);
  const auto older = ElementsAre("2.6.2");
  EXPECT_THAT(
      gaps,
      ElementsAre(Pair("argsort with stable", older),
                  Pair("array_pop", ElementsAre("2.6.2", "3.3.1")),
                  Pair("baddbmm", older), Pair("cumprod with exclusive", older),
                  Pair("cumprod with reverse", older),
                  Pair("fractional_max_pool2d", older),
                  Pair("fractional_max_pool3d", older),
                  Pair("interp_antialias", older),
                  Pair("kldiv_loss with log_target", older),
                  Pair("lu_solve", older), Pair("median", older),
                  Pair("round with decimals", older), Pair("svdvals", older)));
  EXPECT_THAT(
      ToPaddleForm(FromPaddle3({Op("softmax", "X=x", "Out=y",
                                   {{"axis", Attribute::FromVariables({"a"})}}),
                                Op("pd_op.novel", "X=y", "Out=z")}))
          .gaps,
      ElementsAre(testing::Key("pd_op.novel"),
                  testing::Key("softmax with a tensor as axis")));
}

TEST(PaddleForm, SavingAgainChangesNothing) {
  for (const auto& [name, program] : PirExports()) {
    const Program first = ToPaddleForm(program).program;
    const Program loaded = ParseProgram(SerializeBinaryProgram(first));
    EXPECT_TRUE(ToPaddleForm(loaded).program == first) << name;
  }
}

TEST(PaddleForm, ControlOperatorsListWhatTheirBlocksUse) {
  Program program = FromPaddle3({While("go", 1)});
  program.AddBlock(0, {{.name = "local"}},
                   {Op("relu", "X=outer", "Out=local"), If("test", 2)});
  program.AddBlock(1, {}, {Op("elementwise_add", "X=local Y=deep", "Out=sum")});
  program = ToPaddleForm(program).program;
  const OpDesc& loop = program.blocks[0].ops[0];
  EXPECT_THAT(loop.inputs.at("X"),
              testing::UnorderedElementsAre("outer", "test", "deep"));
  EXPECT_THAT(loop.outputs.at("Out"), ElementsAre("sum"));
  EXPECT_EQ(program.blocks[0].vars.back().name, loop.Output("StepScopes"));
  EXPECT_EQ(program.blocks[0].vars.back().kind, VarKind::kStepScopes);
  EXPECT_THAT(program.blocks[1].ops[1].inputs.at("Input"),
              ElementsAre("local", "deep"));
}

TEST(PaddleForm, ABlockThatReadsNothingStillHasItsSlot) {
  EXPECT_THAT(SerializeTextProgram(MainBlock({If("test", 1)})),
              HasSubstr(R"(parameter: "Input")"));
}

TEST(PaddleForm, TensorsGoToTheSlotsThatPaddleHasForThem) {
  const Attribute bounds = Attribute::FromVariables({"two"});
  const PaddleForm form = ToPaddleForm(
      FromPaddle3({Op("reshape2", "X=x", "Out=y", {{"shape", bounds}}),
                   Op("set_value", "Input=y", "Out=z", {{"starts", bounds}})},
                  {{.name = "two", .dtype = DType::kInt64, .dims = Ints{2}}}));
  EXPECT_THAT(form.gaps, IsEmpty());
  const std::vector<OpDesc>& ops = form.program.blocks[0].ops;
  ASSERT_EQ(ops.size(), 3);
  EXPECT_EQ(ops[0].Input("Shape"), "two");
  EXPECT_EQ(ops[1].outputs.at("Out").size(), 2);
  EXPECT_EQ(ops[2].inputs.at("StartsTensorList"), ops[1].outputs.at("Out"));
}

TEST(PaddleForm, ANarrowedAttributeIsExactWhenItIsLoaded) {
  constexpr int64_t kEnd = std::numeric_limits<int64_t>::max();
  const OpDesc slice = Saved(Op("slice", "Input=x", "Out=y",
                                {{"axes", Ints{0}}, {"ends", Ints{kEnd}}}));
  EXPECT_THAT(slice.attrs.at("ends").ints,
              ElementsAre(std::numeric_limits<int32_t>::max()));
  OpDesc scale = Saved(Op("scale", "X=x", "Out=y", {{"scale", 0.1}}));
  EXPECT_EQ(scale.attrs.at("scale"), Attribute(0.1F));
  const auto loaded = [](const OpDesc& op) {
    return ParseProgram(SerializeBinaryProgram(MainBlock({op})))
        .blocks[0]
        .ops[0];
  };
  EXPECT_THAT(loaded(slice).attrs.at("ends").ints, ElementsAre(kEnd));
  EXPECT_EQ(loaded(scale).Attr("scale", 0.0), 0.1);
  // Another tool's edit wins over the exact value.
  scale.attrs["scale"] = 0.5F;
  EXPECT_EQ(loaded(scale).Attr("scale", 0.0), 0.5);
}

TEST(PaddleForm, AWideConstantKeepsItsDigitsForPaddle) {
  const auto fill = [](const Attribute& value, DType dtype) {
    return Saved(Op("fill_constant", "", "Out=x",
                    {{"shape", Ints{1}}, {"value", value}, {"dtype", dtype}}));
  };
  EXPECT_EQ(fill(0.1, DType::kFloat64).Attr<std::string>("str_value", ""),
            "0.1");
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  EXPECT_THAT(fill(kLargest, DType::kInt64).Attr("int64_values", Ints()),
              ElementsAre(kLargest));
}

TEST(PaddleForm, SpellsWhatTheOlderKernelsNeed) {
  const std::vector<OpDesc> ops =
      ToPaddleForm(
          FromPaddle3({Op("gather", "X=x Index=i", "Out=a", {{"axis", -1}}),
                       Op("unsqueeze2", "X=x", "Out=b",
                          {{"axes", Attribute::FromVariables({"i"})}}),
                       Op("strided_slice", "Input=x", "Out=c",
                          {{"axes", Ints{0, 1}},
                           {"starts", Attribute::FromVariables({"i"})}}),
                       Op("nearest_interp_v2", "X=x OutSize=i", "Out=d")},
                      {{.name = "x", .dims = Ints{1, 1, 4, 4}},
                       {.name = "i", .dtype = DType::kInt64, .dims = Ints{2}}}))
          .program.blocks[0]
          .ops;
  ASSERT_EQ(ops.size(), 5);
  EXPECT_EQ(ops[0].Attr("axis", 0), 3);
  EXPECT_EQ(ops[1].Input("AxesTensor"), "i");
  EXPECT_THAT(ops[2].Attr("infer_flags", Ints()), ElementsAre(-1, -1));
  EXPECT_EQ(ops[3].Attr("out_dtype", DType::kUndefined), DType::kInt32);
  EXPECT_EQ(ops[4].Input("OutSize"), ops[3].Output("Out"));
}

TEST(PaddleForm, ConstantsAreListedForBothReleasesFromAnySource) {
  const Program program = MainBlock(
      {Op("set_value", "Input=x", "Out=x", {{"values", Reals{2.5}}})});
  const std::string text = SerializeTextProgram(ToPaddleForm(program).program);
  EXPECT_THAT(text, HasSubstr("type: SCALARS"));
  EXPECT_THAT(text, HasSubstr("floats: [2.5]"));
}

TEST(PaddleForm, AReversedSliceDoesNotDependOnTheRelease) {
  const Ints bounds = {-9, -4, -1, 0, 2, 9};
  for (const int64_t start : bounds) {
    for (const int64_t end : bounds) {
      const Program source =
          FromPaddle3({Op("strided_slice", "Input=x", "Out=y",
                          {{"axes", Ints{0}},
                           {"starts", Ints{start}},
                           {"ends", Ints{end}},
                           {"strides", Ints{-2}}})});
      Program older = ToPaddleForm(source).program;
      older.version = 2'006'002;
      const auto result = [](const Program& program) {
        Scope scope;
        scope.Var("x") = Floats({4}, {1, 2, 3, 4});
        Executor(program).Run(scope);
        return ValuesOf(scope, "y");
      };
      EXPECT_EQ(result(older), result(source)) << start << ":" << end;
    }
  }
}

TEST(PaddleForm, DropsOnlyTheFillsThatNothingReads) {
  Program program =
      FromPaddle3({Fill("unused", 1), Fill("assigned", 2), Fill("inner", 3),
                   Fill("maybe", 4), Op("assign", "X=inner", "Out=assigned"),
                   If("assigned", 1), Op("fetch", "X=maybe", "Out=fetch")},
                  {{"unused"}, {"assigned"}, {"inner"}, {"maybe"}});
  program.AddBlock(0, {},
                   {Op("elementwise_add", "X=inner Y=assigned", "Out=maybe")});
  Strings filled;
  for (const OpDesc& op : AllOps(ToPaddleForm(program).program)) {
    if (op.type == "fill_constant") filled.push_back(op.Output("Out"));
  }
  EXPECT_THAT(filled, ElementsAre("inner", "maybe"));
}

// A pass of Paddle's predictor crashes on a fill whose value is not read.
TEST(PaddleForm, NoExportKeepsAFillThatIsOverwrittenUnread) {
  int fills = 0;
  for (const auto& [name, program] : PirExports()) {
    const std::vector<OpDesc> ops = ToPaddleForm(program).program.blocks[0].ops;
    std::set<std::string> unread;
    for (const OpDesc& op : ops) {
      for (const auto& [slot, names] : op.inputs) {
        for (const std::string& input : names) unread.erase(input);
      }
      // A branch may leave its outputs as they were.
      if (!op.attrs.contains("sub_block")) {
        EXPECT_FALSE(unread.contains(op.Output("Out")))
            << name << ": " << op.type;
      }
      if (op.type != "fill_constant") continue;
      unread.insert(op.Output("Out"));
      ++fills;
    }
  }
  EXPECT_GT(fills, 20);
}

TEST(PaddleForm, LeavesTheOperatorsOfOlderReleasesAlone) {
  Program program =
      MainBlock({Op("reshape2", "X=x", "Out=y", {{"shape", Ints{1}}})});
  program.version = 2'003'002;
  EXPECT_EQ(ToPaddleForm(program).program, program);
}

}  // namespace
}  // namespace paddle_ops

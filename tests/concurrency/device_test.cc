// Placement, copies and ordering between the host and a device.

#include <random>
#include <string>
#include <vector>

#include "tests/support/other_back_ends.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;
using Device = OnOtherBackEnds<>;

OpDesc Double(const std::string& from, const std::string& to) {
  return Op("scale", "X=" + from, "Out=" + to, {{"scale", 2.0}});
}

// The place of each step, as "type" on the device or "type@cpu".
Strings Plan(const std::vector<OpDesc>& ops) {
  Strings steps;
  for (const PlacedStep& step : PlanPlacement(
           WithPorts(MainBlock(ops), "x", "y"), {.place = {PlaceKind::kCuda}}))
    steps.push_back(step.type + (step.place.is_cpu() ? "@cpu" : ""));
  return steps;
}

TEST(Placement, KeepsShapeArithmeticOnTheHost) {
  EXPECT_THAT(Plan({Op("relu", "X=x", "Out=r"), Op("shape", "Input=r", "Out=s"),
                    Op("flip", "X=s", "Out=f", {{"axis", Ints{0}}}),
                    Op("reshape2", "X=r Shape=f", "Out=y")}),
              ElementsAre("@copy_to_device", "relu", "shape@cpu", "flip@cpu",
                          "reshape2"));
}

TEST(Placement, LargeFillsAndSharedDataGiveTheSameOnEachPlace) {
  Model model =
      WithPorts(MainBlock({Op("fill_constant", "", "Out=a",
                              {{"shape", Ints{5000}}, {"value", 2}}),
                           Op("share_data", "X=a", "Out=a"),
                           Op("elementwise_add", "X=a Y=x", "Out=y")}),
                "x", "y");
  model.program.blocks[0].vars.push_back(
      {.name = "a", .dtype = DType::kFloat32});
  for (const Place place : {Place(), TestPlace()}) {
    Predictor predictor(model, {.place = place, .optimize = false});
    predictor.SetInput("x", Floats({1}, {1}));
    predictor.Run();
    EXPECT_TRUE(Matches(predictor.Output("y"),
                        Floats({5000}, std::vector<float>(5000, 3))));
  }
}

TEST(Placement, OnTheCpuACopyToTheDeviceIsAPlainCopy) {
  Scope scope;
  scope.Var("x") = Floats({2}, {1, 2});
  Executor(MainBlock({Op("@copy_to_device", "X=x", "Out=y")})).Run(scope);
  EXPECT_THAT(ValuesOf(scope, "y"), testing::ElementsAre(1, 2));
}

TEST(Placement, TakesTheFewestCopiesAroundWhatOnlyTheCpuHas) {
  EXPECT_THAT(Plan({Op("relu", "X=x", "Out=a"), Op("cumsum", "X=a", "Out=b"),
                    Double("b", "c"), Op("dot", "X=c Y=a", "Out=d"),
                    Op("elementwise_add", "X=d Y=a", "Out=y")}),
              ElementsAre("@copy_to_device", "relu", "@copy_to_host@cpu",
                          "cumsum@cpu", "scale@cpu", "dot@cpu",
                          "@copy_to_device", "elementwise_add"));
}

TEST(Placement, KeepsAChainOfMovesBetweenTwoHostStepsOnTheHost) {
  const std::vector<OpDesc> chain = {
      Op("cumsum", "X=x", "Out=a"),
      Op("flip", "X=a", "Out=b", {{"axis", Ints{0}}}), Double("b", "c")};
  const auto then = [&](const OpDesc& last) {
    std::vector<OpDesc> ops = chain;
    ops.push_back(last);
    return Plan(ops);
  };
  EXPECT_THAT(then(Op("cumsum", "X=c", "Out=y")),
              ElementsAre("cumsum@cpu", "flip@cpu", "scale@cpu", "cumsum@cpu"));
  EXPECT_THAT(
      then(Op("softmax", "X=c", "Out=y")),
      ElementsAre("cumsum@cpu", "@copy_to_device", "flip", "scale", "softmax"));
}

TEST(Placement, NamesWhyAPlaceCannotBeUsed) {
  EXPECT_TRUE(Throws(
      [] {
        Executor(Program(), {.place = {TestPlace().kind, 3}});
      },
      {"custom:3", "out of range"}, ErrorCode::kUnavailable));
  EXPECT_TRUE(Throws(
      [] {
        Executor(Program(), {.place = {PlaceKind::kCuda, 999}});
      },
      {"cuda:999 is not available: "}, ErrorCode::kUnavailable));
}

TEST(TestDevice, ClonesShareWeightsAndTheHostWaitsOnlyForFetches) {
  std::mt19937 random(1);
  const stand_in::Counts start = stand_in::Count();
  {
    Predictor first(WithPorts(MainBlock({Op("marker", "", ""),
                                         Op("matmul_v2", "X=x Y=w", "Out=p"),
                                         Op("softmax", "X=p", "Out=y")}),
                              "x", "y", {{"w", RandomFloats({8, 64}, random)}}),
                    {.place = TestPlace()});
    const stand_in::Counts loaded = stand_in::Count();
    Predictor second = first.Clone();
    second.SetInput("x", RandomFloats({1, 8}, random));
    second.Run();
    EXPECT_TRUE(second.Output(0).place().is_cpu());
    EXPECT_EQ(stand_in::Count().uploaded_bytes - loaded.uploaded_bytes, 32);
    EXPECT_EQ(stand_in::Count().downloads - loaded.downloads, 1);
    EXPECT_EQ(stand_in::Count().markers - loaded.markers, 1);
  }
  EXPECT_EQ(stand_in::Count().live_allocations, start.live_allocations);
}

TEST(TestDevice, AStepThatMeetsAnotherDTypeSaysThatItRunsOnTheCpu) {
  std::string log;
  Executor executor(
      MainBlock({Double("x", "y")}),
      {.place = TestPlace(),
       .logger = {[&](int, const std::string& line) { log += line; }, 1}});
  Scope scope;
  scope.Var("x") = Longs({1}, {4});
  executor.Run(scope);
  EXPECT_THAT(ValuesOf(scope, "y"), ElementsAre(8));
  EXPECT_THAT(log, testing::HasSubstr("(scale) runs on the CPU"));
}

TEST_P(Device, LoopsAndBranchesMixPlaces) {
  const std::vector<OpDesc> test = {
      Op("reduce_sum", "X=x", "Out=total"),
      Op("less_than", "X=total Y=limit", "Out=more")};
  Program program;
  const int branch =
      program.AddBlock(0, {},
                       {Op("fill_any", "X=flag", "Out=flag", {{"value", 0}}),
                        Op("square", "X=x", "Out=x")});
  const int body = program.AddBlock(
      0, {{"on"}},
      {Double("x", "x"),
       Op("cast", "X=flag", "Out=on", {{"out_dtype", DType::kBool}}),
       If("on", branch), Op("lod_array_length", "X=all", "Out=n"),
       Op("write_to_array", "X=x I=n", "Out=all"), test[0], test[1]});
  program.blocks[0].ops = {
      test[0], test[1], While("more", body),
      Op("tensor_array_to_tensor", "X=all", "Out=history")};
  Executor executor(program, options());
  for (int run = 0; run < 2; ++run) {
    Scope scope;
    scope.Var("x") = Floats({2}, {1, 2});
    scope.Var("flag") = Floats({1}, {1});
    scope.Var("limit") = Floats({1}, {50});
    executor.Run(scope);
    EXPECT_THAT(ValuesOf(scope, "history"), ElementsAre(4, 16, 8, 32, 16, 64));
    EXPECT_THAT(ValuesOf(scope, "x"), ElementsAre(16, 64));
  }
}

TEST_P(Device, FillsTakeComplexNumbers) {
  Scope scope;
  scope.Var("x") = Floats({3}, {0, 0, 0});
  Executor(MainBlock({Op("fill_any_like", "X=x", "Out=y",
                         {{"value", 2.0}, {"dtype", DType::kComplex128}})}),
           options())
      .Run(scope);
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(scope.Get("y").Get<Tensor>().data<Complex128>()[i],
              Complex128(2, 0));
}

TEST_P(Device, ChannelsCarryTensorsBetweenStreamsAndToTheHost) {
  Program program;
  const int producer = program.AddBlock(
      0, {{"v"}},
      {Double("x", "v"), Send("c", "v"), Double("v", "v"), Send("c", "v"),
       Double("v", "v"), Send("out", "v"), Send("c", "v")});
  program.blocks[0].ops = {
      MakeChannel("c", 3),  Go(producer),
      Receive("c", "a"),    Receive("c", "b"),
      Receive("c", "last"), Op("elementwise_add", "X=a Y=b", "Out=y")};
  const Channel out(VarKind::kTensor, 1);
  Scope scope;
  scope.Var("x") = Floats({2}, {1, 2});
  scope.Var("out") = out;
  Executor(program, options()).Run(scope);
  EXPECT_THAT(ValuesOf(scope, "y"), ElementsAre(6, 12));
  Variable sent;
  ASSERT_TRUE(out.Receive(sent));
  EXPECT_TRUE(Matches(sent.Get<Tensor>(), Floats({2}, {8, 16})));
}

TEST_P(Device, ShardsRunOnTheProgramsPlace) {
  Program program;
  const int body = program.AddBlock(0, {}, {Double("x", "y")});
  program.blocks[0].ops = {
      Op("get_places", "", "Out=p",
         {{"device_count", 2}, {"device_type", "CPU"}}),
      Op("parallel_do", "inputs=x places=p", "outputs=y",
         {{"sub_block", Attribute::Block(body)}}),
      Op("get_places", "", "Out=own", {{"device_count", 1}})};
  Scope scope;
  scope.Var("x") = Floats({3}, {1, 2, 3});
  Executor(program, options()).Run(scope);
  EXPECT_THAT(ValuesOf(scope, "y"), ElementsAre(2, 4, 6));
  EXPECT_THAT(scope.Get("own").Get<PlaceList>(),
              ElementsAre(Place{options().place.kind}));

  // Other devices of its kind only count as shards.
  scope.Var("p") = PlaceList{options().place, {options().place.kind, 1}};
  scope.Var("x") = Floats({2}, {4, 5});
  program.blocks[0].ops = {program.blocks[0].ops[1]};
  Executor(program, options()).Run(scope);
  EXPECT_THAT(ValuesOf(scope, "y"), ElementsAre(8, 10));
}

INSTANTIATE_TEST_SUITE_P(Each, Device, testing::ValuesIn(OtherBackEnds()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace paddle_ops

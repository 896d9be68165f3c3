#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/gradients.h"

namespace paddle_ops {

namespace {

using testing::ElementsAre;

ParameterMap Doubles(const std::map<std::string, Shape>& shapes, int seed = 1) {
  std::mt19937 random(seed);
  ParameterMap values;
  for (const auto& [name, shape] : shapes)
    values[name] = RandomFloats(shape, random).Cast(DType::kFloat64);
  return values;
}

Strings TypesOf(const Program& program) {
  Strings types;
  for (const OpDesc& op : program.blocks[0].ops) types.push_back(op.type);
  return types;
}

// Runs `body` `count` times, with the counter in `i`.
void AddLoop(Program& program, std::vector<OpDesc>& ops, const std::string& i,
             int count, std::vector<VarDesc> locals, std::vector<OpDesc> body) {
  const OpDesc test = Op("less_than", StrCat("X=", i, " Y=", i, "_end"),
                         StrCat("Out=", i, "_goes"));
  body.insert(body.end(), {Op("increment", "X=" + i, "Out=" + i), test});
  ops.insert(ops.end(),
             {Fill(i, 0), Fill(i + "_end", count), test,
              While(i + "_goes",
                    program.AddBlock(0, std::move(locals), std::move(body)))});
}

TEST(Backward, UsesPaddlesNamesSumsPartsAndPrunes) {
  Model model = WithPorts(
      MainBlock({Op("tanh", "X=x", "Out=h"), Op("exp", "X=w", "Out=e"),
                 Op("elementwise_mul", "X=h Y=e", "Out=p"),
                 Op("elementwise_add", "X=p Y=h", "Out=y"),
                 Op("argsort", "X=y", "Out=unused Indices=order")}),
      "x,w", "y");
  EXPECT_THAT(AppendBackward(model.program, "y", {"x", "h"}, {.markers = true}),
              ElementsAre("x@GRAD", "h@GRAD"));
  EXPECT_THAT(TypesOf(model.program),
              ElementsAre("feed", "feed", "marker", "tanh", "exp",
                          "elementwise_mul", "elementwise_add", "argsort",
                          "marker", "marker", "fill_any_like",
                          "elementwise_add_grad", "elementwise_mul_grad", "sum",
                          "tanh_grad", "marker", "fetch"));
  EXPECT_EQ(model.program.blocks[0].ops[9].Attr<std::string>("marker_role", ""),
            "backward");
  EXPECT_EQ(model.program.blocks[0].ops[12].Output("Y@GRAD"), "");
}

TEST(Backward, IsRightWhereVariablesAreOverwritten) {
  const Program program = MainBlock(
      {Op("elementwise_mul", "X=x Y=x", "Out=y"), Op("sin", "X=x", "Out=x"),
       Op("elementwise_mul", "X=y Y=x", "Out=y"),
       Op("fill_any", "X=x", "Out=x", {{"value", 3.0}}),
       Op("elementwise_mul", "X=y Y=x", "Out=y"), Op("exp", "X=y", "Out=y")});
  CheckGradients(program, Doubles({{"x", {3}}}), "y", {"x"});
  EXPECT_TRUE(Matches(GradientsOf(MainBlock({Op("fill_any", "X=x", "Out=x"),
                                             Op("exp", "X=x", "Out=y")}),
                                  {{"x", Floats({2}, {1, 2})}}, "y", {"x"})[0],
                      Floats({2}, {0, 0})));
}

TEST(Backward, HonoursStopGradientUnlessTheLossHasItToo) {
  Program program = MainBlock({Op("assign", "X=x", "Out=fixed"),
                               Op("elementwise_mul", "X=x Y=fixed", "Out=y")});
  program.blocks[0].vars = {{.name = "fixed", .stop_gradient = true},
                            {.name = "x", .stop_gradient = true}};
  const ParameterMap x = {{"x", Floats({1}, {3})}};
  EXPECT_TRUE(
      Matches(GradientsOf(program, x, "y", {"x"})[0], Floats({1}, {3})));
  program.blocks[0].vars.push_back({.name = "y", .stop_gradient = true});
  EXPECT_TRUE(
      Matches(GradientsOf(program, x, "y", {"x"})[0], Floats({1}, {6})));
}

TEST(Backward, NeverGivesASilentZero) {
  const auto refuses = [](const Program& program, const Strings& parts) {
    Program edited = program;
    EXPECT_TRUE(Throws([&] { AppendBackward(edited, "y", {"x"}); }, parts));
    EXPECT_TRUE(edited == program);
  };
  refuses(MainBlock({Op("exp", "X=x", "Out=e"),
                     Op("inverse", "Input=e", "Output=y")}),
          {"operator 1 (inverse) has no gradient rule"});
  refuses(MainBlock({Op("scale", "X=a ScaleTensor=x", "Out=y")}),
          {"scale", "no gradient for its input"});
  refuses(MainBlock({Op("softmax_with_cross_entropy", "Logits=x Label=l",
                        "Loss=z Softmax=y")}),
          {"for its output Softmax"});
  refuses(
      MainBlock({Op("arg_max", "X=x", "Out=i"),
                 Op("cast", "X=i", "Out=y", {{"out_dtype", DType::kFloat32}})}),
      {"'y' does not depend on 'x'"});
  refuses(MainBlock({Op("exp", "X=a", "Out=y")}), {"no variable 'x'"});
  Program crossing = MainBlock({MakeChannel("c"), Go(1), Receive("c", "r"),
                                Op("elementwise_add", "X=x Y=r", "Out=y")});
  crossing.AddBlock(0, {}, {Send("c", "x")});
  refuses(crossing, {"channel_recv"});
  Program endless = MainBlock({Op("exp", "X=x", "Out=y"), While("c", 1)});
  endless.AddBlock(0, {}, {While("c", 1)});
  refuses(endless, {"runs itself"});
}

TEST(Backward, CrossesBranches) {
  for (const bool taken : {false, true}) {
    // Both operators run one block, and "select_output_grad" is checked here.
    Program program = MainBlock(
        {Op("logical_not", "X=c", "Out=other"), If("c", 1), If("other", 2),
         Op("cast", "X=c", "Out=mask", {{"out_dtype", DType::kInt32}}),
         Op("select_input", "X=b,a Mask=mask", "Out=s"), If("c", 3), If("c", 3),
         Op("assign", "X=x", "Out=p"), Op("exp", "X=w", "Out=q"),
         Op("select_output", "X=s Mask=mask", "Out=p,q"),
         Op("elementwise_mul", "X=p Y=q", "Out=y")});
    program.AddBlock(0, {{"x"}},
                     {Op("sin", "X=w", "Out=x"), Op("square", "X=x", "Out=a")});
    program.AddBlock(0, {}, {Op("elementwise_mul", "X=x Y=w", "Out=b")});
    program.AddBlock(0, {}, {Op("tanh", "X=s", "Out=s")});
    ParameterMap values = Doubles({{"x", {2}}, {"w", {2}}});
    values["c"] = Bool(taken);
    CheckGradients(program, values, "y", {"x", "w"});
  }
}

TEST(Backward, CrossesLoopsThatGrowAndUseArrays) {
  // This checks "write_to_array_grad", "slice_array_dense_grad",
  // "tensor_array_to_tensor_grad", "push_value", "pop_value", "sum_grads" and
  // "grad_or_zeros".
  for (const int count : {0, 1, 4}) {
    Program program;
    std::vector<OpDesc> ops = {Fill("zero", 0), Fill("last", -1),
                               Op("create_array", "", "Out=items"),
                               Op("write_to_array", "X=x I=zero", "Out=items"),
                               Op("assign", "X=x", "Out=grown")};
    AddLoop(
        program, ops, "i", count, {{"item"}, {"next"}, {"before"}},
        {Op("read_from_array", "X=items I=i", "Out=item"),
         Op("slice_array_dense", "X=items I=last", "Out=before"),
         Op("elementwise_mul", "X=item Y=w", "Out=item"),
         Op("sin", "X=item", "Out=item"), Op("increment", "X=i", "Out=next"),
         Op("write_to_array", "X=item I=next", "Out=items"),
         Op("write_to_array", "X=item I=zero", "Out=items"),
         Op("concat", "X=grown,before", "Out=grown"),
         Op("tanh", "X=grown", "Out=grown")});
    ops.insert(ops.end(), {Op("tensor_array_to_tensor", "X=items", "Out=all"),
                           Op("slice", "Input=items", "Out=first",
                              {{"axes", Ints{0}},
                               {"starts", Ints{0}},
                               {"ends", Ints{1}},
                               {"decrease_axis", Ints{0}}}),
                           Op("concat", "X=all,grown,first", "Out=y"),
                           Op("exp", "X=y", "Out=y")});
    program.blocks[0] = {{{.name = "items", .kind = VarKind::kTensorArray}},
                         ops};
    CheckGradients(program, Doubles({{"x", {2}}, {"w", {2}}}), "y", {"x", "w"});
  }
}

TEST(Backward, CrossesParallelDo) {
  for (const int rounds : {1, 2}) {
    Program program;
    std::vector<OpDesc> body = {Op("matmul_v2", "X=x Y=w", "Out=h")};
    AddLoop(program, body, "k", 2, {}, {Op("sin", "X=h", "Out=h")});
    body.insert(body.end(), {Op("mean", "X=h", "Out=m"),
                             Op("concat", "X=h,x", "Out=twice")});
    const int shard =
        program.AddBlock(0, {{"h"}, {"k"}, {"k_end"}, {"k_goes"}}, body);
    std::vector<OpDesc> ops = {
        Op("get_places", "", "Out=places", {{"device_count", 3}}),
        Op("assign", "X=x", "Out=twice")};
    AddLoop(program, ops, "i", rounds, {},
            {Op("parallel_do", "inputs=x places=places", "outputs=m,twice",
                {{"sub_block", Attribute::Block(shard)}}),
             Op("cumsum", "X=m", "Out=m"), Op("reduce_prod", "X=m", "Out=m"),
             Op("elementwise_add", "X=w Y=m", "Out=w"),
             Op("tanh", "X=x", "Out=x")});
    ops.insert(ops.end(), {Op("cumsum", "X=twice", "Out=y", {{"axis", 0}}),
                           Op("matmul_v2", "X=y Y=w", "Out=y")});
    program.blocks[0].ops = ops;
    CheckGradients(program, Doubles({{"x", {5, 2}}, {"w", {2, 2}}}), "y",
                   {"x", "w"});
  }
}

// Steps that overwrite a few variables, in loops and branches.
std::vector<OpDesc> RandomSteps(Program& program, int depth,
                                std::mt19937& random) {
  const auto any = [&] { return std::string(1, "abcd"[random() % 4]); };
  std::vector<OpDesc> ops;
  for (int left = 2 + static_cast<int>(random() % 3); left > 0; --left) {
    const std::string unique = StrCat("v", random());
    const auto choice = random() % (depth > 0 ? 7 : 5);
    if (choice < 2) {
      ops.push_back(Op(choice == 0 ? "elementwise_mul" : "elementwise_sub",
                       StrCat("X=", any(), " Y=", any()), "Out=" + unique));
      ops.push_back(Op("sin", "X=" + unique, "Out=" + any()));
    } else if (choice < 5) {
      ops.push_back(Op(choice == 2   ? "tanh"
                       : choice == 3 ? "assign"
                                     : "fill_any_like",
                       "X=" + any(), "Out=" + any(), {{"value", 0.5}}));
    } else {
      // The body may have a variable of its own under an outer name.
      const std::string shadow = any();
      std::vector<OpDesc> body = RandomSteps(program, depth - 1, random);
      std::vector<VarDesc> locals;
      if (random() % 3 == 0) {
        locals.push_back({shadow});
        body.insert(body.begin(), Op("cos", "X=w", "Out=" + shadow));
      }
      if (choice == 5) {
        AddLoop(program, ops, unique, static_cast<int>(random() % 3), locals,
                body);
      } else {
        ops.push_back(Op("less_than", StrCat("X=", any(), " Y=quarter"),
                         "Out=" + unique));
        ops.push_back(If(unique, program.AddBlock(0, locals, body)));
      }
    }
  }
  return ops;
}

TEST(Backward, MatchesFiniteDifferencesOnRandomPrograms) {
  for (int seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Program program;
    std::vector<OpDesc> ops = RandomSteps(program, 3, random);
    ops.insert(ops.begin(),
               {Fill("quarter", 0.2501, DType::kFloat64),
                Op("sum", "X=a,b,w", "Out=first"), Op("sin", "X=w", "Out=c"),
                Op("cos", "X=a", "Out=d")});
    ops.insert(ops.end(), {Op("concat", "X=first,a,b,c,d", "Out=y"),
                           Op("cumsum", "X=y", "Out=y")});
    program.blocks[0].ops = ops;
    CheckGradients(program, Doubles({{"a", {1}}, {"b", {1}}, {"w", {1}}}, seed),
                   "y", {"a", "b", "w"});
  }
}

TEST(Backward, GivesSelectedRowsForASparseEmbedding) {
  const OpDesc look_up =
      Op("lookup_table_v2", "W=table Ids=ids", "Out=a", {{"is_sparse", true}});
  Program program = MainBlock({look_up, look_up, Op("square", "X=a", "Out=y")});
  program.blocks[0].ops[1].outputs["Out"] = {"b"};
  program.blocks[0].ops.push_back(Op("elementwise_add", "X=y Y=b", "Out=y"));
  AppendBackward(program, "y", {"table"});
  program.blocks[0].ops.push_back(
      Op("sgd", "Param=table Grad=table@GRAD LearningRate=rate",
         "ParamOut=table"));
  Scope scope;
  scope.Var("table") = Floats({3, 1}, {1, 2, 3});
  scope.Var("ids") = Longs({2}, {2, 2});
  scope.Var("rate") = Floats({1}, {0.5});
  Executor(program).Run(scope);
  EXPECT_THAT(scope.Get("table@GRAD").Get<SelectedRows>().rows,
              ElementsAre(2, 2, 2, 2));
  EXPECT_THAT(ValuesOf(scope, "table"), ElementsAre(1, 2, -4));
}

TEST(SavedBackward, IsRefusedWhereRebuildingItWouldLoseAnOperator) {
  const AttrMap backward = {{"op_role", 1}};
  const OpDesc loss = Op("scale", "X=y", "Out=loss", {{"scale", 10.0}});
  OpDesc seed = Fill("loss@GRAD", 1, DType::kFloat32);
  seed.attrs["op_role"] = 0x101;
  const OpDesc spread = Op("scale", "X=loss@GRAD", "Out=y@GRAD", backward);
  const OpDesc branch = Op("conditional_block_grad", "Out@GRAD=y@GRAD",
                           "Input@GRAD=w@GRAD", backward);
  const auto gradient = [](const std::vector<OpDesc>& rest) {
    Program program = MainBlock({Fill("yes", 1, DType::kBool), If("yes", 1)});
    program.AddBlock(0, {}, {Op("square", "X=w", "Out=y")});
    BlockDesc& main = program.blocks[0];
    main.ops.insert(main.ops.end(), rest.begin(), rest.end());
    for (const char* name : {"w", "y", "loss"})
      main.vars.push_back({.name = name, .dtype = DType::kFloat32});
    Predictor predictor(WithPorts(program, "w", "w@GRAD"));
    predictor.SetInput("w", Floats({1}, {3}));
    predictor.Run();
    return predictor.Output(0);
  };
  EXPECT_TRUE(
      Matches(gradient({loss, seed, spread, branch}), Floats({1}, {60})));
  const OpDesc clip =
      Op("clip", "X=y@GRAD", "Out=y@GRAD", {{"min", -1.0}, {"max", 1.0}});
  EXPECT_TRUE(Throws(
      [&] {
        gradient({loss, seed, spread, clip, branch});
      },
      {"'y@GRAD'", "in the middle"}));
  const OpDesc other_seed = Op("fill_any_like", "X=y", "Out=y@GRAD", backward);
  EXPECT_TRUE(Throws(
      [&] {
        gradient({other_seed, branch, loss, seed, spread, branch});
      },
      {"from one loss"}));
}

// Added one by one to a float, a million tenths are 1% out.
TEST(Tape, SumsManyTermsOfAGradientWithoutDrift) {
  constexpr int64_t kCount = 1'000'000;
  Tape tape({.threads = 1});
  const Tape::Value one = tape.Add(Floats({1}, {1}));
  const Tape::Value many =
      tape.Run("tile", {{"X", {one}}}, {{"repeat_times", Ints{kCount, 1}}});
  const Tape::Value bias = tape.Add(Floats({1}, {0}));
  const Tape::Value normed =
      tape.Run("layer_norm", {{"X", {many}}, {"Bias", {bias}}});
  for (const auto& [result, wrt] : {std::pair{many, one}, {normed, bias}}) {
    const Tape::Value loss =
        tape.Run("scale", {{"X", {result}}}, {{"scale", 0.1}});
    EXPECT_TRUE(
        Matches(tape.Gradients(loss, {wrt})[0], Floats({1}, {1e5}), 1e-6));
  }
}

TEST(Tape, TakesTheGradientOfAPointwiseConvolutionPaddedAtItsEnd) {
  Tape tape({.threads = 1});
  const Tape::Value x =
      tape.Add(Floats({1, 2, 2, 2}, {0, 0, 0, 0, 0, 0, 0, 0}));
  const Tape::Value y = tape.Run(
      "conv2d",
      {{"Input", {x}}, {"Filter", {tape.Add(Floats({1, 2, 1, 1}, {1, 10}))}}},
      {{"paddings", Ints{0, 1, 0, 1}}});
  const Tape::Value loss = tape.Run(
      "elementwise_mul",
      {{"X", {y}},
       {"Y", {tape.Add(Floats({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9}))}}});
  EXPECT_TRUE(Matches(tape.Gradients(loss, {x})[0],
                      Floats({1, 2, 2, 2}, {1, 2, 4, 5, 10, 20, 40, 50})));
}

TEST(Tape, RunsAtOnceAndTakesGradients) {
  Tape tape({.threads = 1});
  const Tape::Value x = tape.Add(Floats({2}, {3, 4}));
  const Tape::Value square =
      tape.Run("elementwise_mul", {{"X", {x}}, {"Y", {x}}});
  EXPECT_TRUE(Matches(tape[square], Floats({2}, {9, 16})));
  EXPECT_TRUE(Throws(
      [&] {
        tape.Run("concat", {{"X", {x}}}, {{"axis", 3}});
      },
      {"axis 3"}));
  const auto halves =
      tape.Run("split", {{"X", {square}}}, {{"num", 2}}, {"Out", "Out"});
  EXPECT_TRUE(Matches(tape.Gradients(halves[1], {x})[0], Floats({2}, {0, 8})));

  // The gradient of a "dropout_train" has the same mask.
  const Tape::Value ones =
      tape.Add(Floats({1000}, std::vector<float>(1000, 1)));
  const Tape::Value kept =
      tape.Run("dropout", {{"X", {ones}}},
               {{"dropout_prob", 0.25F}, {"fix_seed", true}});
  EXPECT_TRUE(Matches(tape.Gradients(kept, {ones})[0], tape[kept]));
  const Reals mask = tape[kept].ToVector<double>();
  EXPECT_NEAR(std::count(mask.begin(), mask.end(), 1), 750, 50);
  EXPECT_TRUE(Throws([&] { tape.Gradients(kept, {x}); }, {"does not depend"}));
}

TEST(SavedBackward, KeepsItsNoGradSetWhenItIsBuiltAgain) {
  // The saved pass has no gradient for `frozen`, so loss = w * constant.
  const AttrMap backward = {{"op_role", 1}};
  Program program =
      MainBlock({Op("square", "X=w", "Out=frozen"),
                 Op("elementwise_mul", "X=w Y=frozen", "Out=loss"),
                 Op("fill_constant", "", "Out=loss@GRAD",
                    {{"shape", Ints{1}}, {"value", 1.0}, {"op_role", 0x101}}),
                 Op("conditional_block_grad", "", "", backward),
                 Op("elementwise_mul_grad", "X=w Y=frozen Out@GRAD=loss@GRAD",
                    "X@GRAD=w@GRAD", backward)});
  program.blocks[0].vars = {{"w"}, {"frozen"}, {"loss"}};
  Scope scope;
  scope.Var("w") = Floats({1}, {3});
  Executor(program).Run(scope);
  EXPECT_THAT(ValuesOf(scope, "w@GRAD"), testing::ElementsAre(9));
}

}  // namespace

}  // namespace paddle_ops

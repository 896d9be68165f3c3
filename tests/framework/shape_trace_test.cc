// An error names the operators, variables and shapes of the file, whatever the
// passes did.

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

using testing::HasSubstr;

std::string ErrorOf(const Model& model, const Tensor& x, bool optimize = true) {
  Predictor predictor(model, {.optimize = optimize});
  predictor.SetInput("x", x);
  try {
    predictor.Run();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

Tensor Zeros(const Shape& shape) { return {DType::kFloat32, shape}; }

// The two levels of a feature pyramid, whose stride is 4.
Model Pyramid(const Ints& declared = {-1, 3, -1, -1}) {
  std::mt19937 random(1);
  Program program =
      MainBlock({Op("conv2d", "Input=x Filter=w", "Output=coarse",
                    {{"strides", Ints{4, 4}}}),
                 Op("nearest_interp_v2", "X=coarse", "Out=enlarged",
                    {{"scale", Reals{4, 4}}}),
                 Op("conv2d", "Input=x Filter=w", "Output=fine"),
                 Op("elementwise_add", "X=fine Y=enlarged", "Out=sum"),
                 Op("relu", "X=sum", "Out=y")});
  program.blocks[0].vars = {
      {.name = "x", .dtype = DType::kFloat32, .dims = declared}};
  return WithPorts(std::move(program), "x", "y",
                   {{"w", RandomFloats({5, 3, 1, 1}, random)}});
}

TEST(ShapeTrace, NamesTheFilesOperatorAndTheSizesThatFit) {
  const std::string message = ErrorOf(Pyramid(), Zeros({1, 3, 10, 8}));
  EXPECT_THAT(message, HasSubstr("operator 3 (elementwise_add)"));
  EXPECT_THAT(message, HasSubstr("X 'fine' float32[1, 5, 10, 8], Y 'enlarged' "
                                 "float32[1, 5, 12, 8]; output 'sum'"));
  EXPECT_THAT(message,
              testing::EndsWith("would fit as [1, 3, 8, 8] or [1, 3, 12, 8]"));
  EXPECT_EQ(message, ErrorOf(Pyramid(), Zeros({1, 3, 10, 8}), false));
  EXPECT_EQ(ErrorOf(Pyramid(), Zeros({1, 3, 12, 8})), "");
}

TEST(ShapeTrace, PrefersTheDeclaredExtents) {
  EXPECT_THAT(ErrorOf(Pyramid({-1, 3, 16, 16}), Zeros({2, 3, 10, 10})),
              testing::EndsWith("would fit as [2, 3, 16, 16]"));
  EXPECT_THAT(ErrorOf(Pyramid(), Zeros({1, 1, 8, 8})),
              testing::EndsWith("would fit as [1, 3, 8, 8]"));
  EXPECT_THAT(ErrorOf(Pyramid(), Zeros({3, 8, 8})),
              testing::EndsWith("is declared as [-1, 3, -1, -1]"));
}

TEST(ShapeTrace, FollowsShapesThatTheProgramComputes) {
  const Model model = WithPorts(
      MainBlock(
          {Op("shape", "Input=x", "Out=dims"),
           Op("fill_constant", "", "Out=two",
              {{"shape", Ints{1}}, {"value", 2.0}, {"dtype", DType::kInt32}}),
           Op("elementwise_floordiv", "X=dims Y=two", "Out=rows"),
           Op("reshape2", "X=x ShapeTensor=rows,two", "Out=y")}),
      "x", "y");
  EXPECT_THAT(ErrorOf(model, Zeros({11})),
              testing::EndsWith("would fit as [10] or [12]"));
}

TEST(ShapeTrace, LeavesAnErrorInTheDataItsCause) {
  const Model model =
      WithPorts(MainBlock({Op("gather", "X=table Index=x", "Out=rows"),
                           Op("assign", "X=rows", "Out=y")}),
                "x", "y", {{"table", Zeros({4, 2})}});
  for (const int64_t count : {3, 20})
    EXPECT_THAT(ErrorOf(model, Longs({count}, Ints(count, 7))),
                testing::AllOf(HasSubstr("operator 0 (gather): index 7"),
                               testing::EndsWith("output 'rows'")));
}

TEST(ShapeTrace, NamesTheOperatorThatLacksAKernel) {
  const Model model = WithPorts(MainBlock({Op("mul", "X=x Y=w", "Out=product"),
                                           Op("relu", "X=product", "Out=y")}),
                                "x", "y", {{"w", Zeros({2, 2})}});
  const Tensor x(DType::kBool, {3, 2});
  EXPECT_THAT(ErrorOf(model, x), HasSubstr("operator 0 (mul)"));
  EXPECT_EQ(ErrorOf(model, x), ErrorOf(model, x, false));
}

TEST(ShapeTrace, EntersOnlyTheBranchThatFailed) {
  Model model = Pyramid();
  Program program =
      MainBlock({Fill("no", 0, DType::kBool), Fill("yes", 1, DType::kBool),
                 If("no", 1), If("yes", 2)});
  program.blocks[0].vars = {{.name = "y"}};
  program.AddBlock(0, {},
                   {Op("reshape2", "X=x", "Out=x", {{"shape", Ints{7}}})});
  std::vector<OpDesc> ops = model.program.blocks[0].ops;
  std::erase_if(ops, [](const OpDesc& op) {
    return op.type == "feed" || op.type == "fetch";
  });
  program.AddBlock(0, {}, ops);
  const std::string message = ErrorOf(
      WithPorts(program, "x", "y", model.parameters), Zeros({1, 3, 10, 8}));
  EXPECT_THAT(message, HasSubstr("block 2, operator 3 (elementwise_add)"));
  EXPECT_THAT(message, testing::Not(HasSubstr("reshape2")));
}

}  // namespace
}  // namespace paddle_ops

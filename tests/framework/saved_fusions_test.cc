// Programs as Paddle saves them after its own passes.

#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/op_info.h"
#include "paddle_ops/framework/training.h"
#include "tests/support/support.h"

namespace paddle_ops {
namespace {

// x is [1, -2]; w doubles it, and b adds 1.
Model WithWeights(std::vector<OpDesc> ops, const std::string& fetch = "y") {
  const Shape one{1};
  return WithPorts(MainBlock(std::move(ops)), "x", fetch,
                   {{"w", Floats({1, 1, 1, 1}, {2})},
                    {"w3", Floats({1, 1, 1, 1, 1}, {2})},
                    {"b", Floats(one, {1})},
                    {"zero", Floats(one, {0})}});
}

void Expect(const OpDesc& op, const std::vector<float>& want,
            const Shape& shape = {1, 1, 1, 2}) {
  for (const bool optimize : {true, false}) {
    Predictor predictor(WithWeights({op}), {.optimize = optimize});
    predictor.SetInput("x", Floats(shape, {1, -2}));
    predictor.Run();
    EXPECT_TRUE(Matches(predictor.Output(0), Floats(shape, want), 1e-4))
        << op.type << " " << op.Attr<std::string>("fuse_activation", "");
  }
}

testing::AssertionResult Refused(const OpDesc& op, const std::string& name) {
  return Throws([&] { Predictor(WithWeights({op})); }, {name},
                ErrorCode::kUnsupported);
}

constexpr const char* kConv = "Input=x Filter=w Bias=b";

TEST(SavedFusions, AConvolutionAddsItsTermsAndThenActivates) {
  Expect(Op("fused_conv2d", kConv, "Output=y"), {3, -3});
  Expect(Op("fused_conv2d", "Input=x Filter=w Bias=w", "Output=y"), {4, -2});
  Expect(Op("fused_conv3d", "Input=x Filter=w3 Bias=b", "Output=y"), {3, -3},
         {1, 1, 1, 1, 2});
  Expect(Op("conv2d_transpose_bias", kConv, "Output=y"), {3, -3});
  Expect(Op("conv2d_transpose", kConv, "Output=y", {{"use_mkldnn", true}}),
         {3, -3});
  Expect(Op("fused_conv2d", StrCat(kConv, " ResidualData=x"), "Output=y",
            {{"fuse_residual_connection", true}, {"fuse_activation", "abs"}}),
         {4, 5});
  const auto activated = [](const char* name, float alpha, float beta) {
    return Op("fused_conv2d", kConv, "Output=y",
              {{"fuse_activation", name},
               {"fuse_alpha", alpha},
               {"fuse_beta", beta}});
  };
  Expect(activated("relu", 0, 0), {3, 0});
  Expect(activated("leaky_relu", 0.5, 0), {3, -1.5});
  Expect(activated("relu6", 0, 2), {2, 0});
  Expect(activated("clip", -1, 2), {2, -1});
  Expect(activated("hard_sigmoid", 0.1, 0.5), {0.8, 0.2});
  Expect(activated("hard_swish", 1.0F / 6, 0.5), {3, 0});
  Expect(activated("swish", 1, 0), {2.85772, -0.14228});
  EXPECT_TRUE(Refused(activated("hard_swish", 1, 1), "fuse_activation"));
  EXPECT_TRUE(Refused(activated("unheard_of", 0, 0), "fuse_activation"));
}

TEST(SavedFusions, OtherOperatorsKeepWhatWasFusedIntoThem) {
  const AttrMap attrs = {{"fuse_activation", "relu"},
                         {"fused_output_scale", -2.0F}};
  Expect(Op("fused_elementwise_add", "X=x Y=b", "Out=y", attrs), {-4, 0});
  Expect(Op("fused_elementwise_sub", "X=b Y=x", "Out=y", attrs), {0, -6});
  Expect(Op("fused_elementwise_mul", "X=x Y=x", "Out=y", attrs), {-2, -8});
  Expect(Op("fused_elementwise_div", "X=x Y=w", "Out=y", attrs), {-1, 0});
  Expect(
      Op("batch_norm", "X=x Scale=b Bias=zero Mean=zero Variance=b", "Y=y",
         {{"is_test", true}, {"use_onednn", true}, {"fuse_with_relu", true}}),
      {1, 0});
}

TEST(SavedFusions, AFusedOperatorHasAGradient) {
  Model model = WithWeights(
      {Op("fused_conv2d", kConv, "Output=y", {{"fuse_activation", "relu"}})});
  const Strings gradients = AppendBackward(model.program, "y", {"x"});
  Predictor predictor(model, {.fetch = gradients});
  predictor.SetInput("x", Floats({1, 1, 1, 2}, {1, -2}));
  predictor.Run();
  EXPECT_TRUE(Matches(predictor.Output(0), Floats({1, 1, 1, 2}, {2, 0})));
}

TEST(SavedFusions, WhatIsNotImplementedIsRefusedByName) {
  for (const auto& [name, value] :
       AttrMap{{"fuse_relu", true},
               {"fuse_activation", "relu"},
               {"fuse_residual_connection", true},
               {"mkldnn_data_type", "bfloat16"},
               {"fuse_relu_before_depthwise_conv", true}}) {
    EXPECT_TRUE(Refused(Op("depthwise_conv2d", "Input=x Filter=w", "Output=y",
                           {{"use_mkldnn", true}, {name, value}}),
                        name));
  }
  EXPECT_TRUE(
      Refused(Op("conv2d", kConv, "Output=y", {{"use_mkldnn", true}}), "Bias"));
  EXPECT_TRUE(
      Refused(Op("transpose2", "X=x", "Out=y",
                 {{"use_mkldnn", true}, {"fused_reshape2_shape", Ints{-1}}}),
              "fused_reshape2_shape"));
  EXPECT_TRUE(Refused(
      Op("fused_elementwise_add", "X=x Y=x", "Out=y", {{"Scale_x", 2.0}}),
      "Scale_x"));
  EXPECT_TRUE(Refused(Op("matmul", "X=x Y=w", "Out=y", {{"head_number", 2}}),
                      "head_number"));
  EXPECT_TRUE(
      Refused(Op("layer_norm", "X=x", "Y=unread Unheard=y"), "'Unheard'"));
}

TEST(SavedFusions, WhatPaddleIgnoresStaysIgnored) {
  Expect(Op("conv2d_transpose", kConv, "Output=y",
            {{"fuse_relu", true},
             {"use_mkldnn", false},
             {"out_threshold", 3.0},
             {"a_tools_note", "text"}}),
         {2, -4});
}

TEST(SavedFusions, NoFileCanNameWhatAPassMakes) {
  int types = 0;
  for (const OpInfo* op : OpRegistry::Global().List()) {
    if (!op->internal) continue;
    ++types;
    EXPECT_TRUE(Throws(
        [&] {
          ParseProgram(StrCat("blocks { ops { type: '", op->type, "' } }"));
        },
        {op->type, "no file may use"}));
  }
  EXPECT_GT(types, 0);
}

}  // namespace
}  // namespace paddle_ops

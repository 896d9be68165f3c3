// Which tensors a device stores in 16 bits.

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "tests/support/test_device.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;

class NarrowFloats : public testing::Test {
 protected:
  // The operators go from `a` to `b`, between products. They may also read
  // `product`, into which they could then fuse.
  Model Between(std::vector<OpDesc> ops, ParameterMap constants = {}) {
    ops.insert(ops.begin(), {Op("matmul_v2", "X=x Y=w", "Out=product"),
                             Op("transpose2", "X=product", "Out=a",
                                {{"axis", Ints{1, 0}}})});
    ops.insert(ops.end(), {Op("matmul_v2", "X=b Y=w", "Out=hidden"),
                           Op("matmul_v2", "X=hidden Y=w", "Out=logits"),
                           Op("softmax", "X=logits", "Out=y")});
    constants["w"] = RandomFloats({4, 4}, random_);
    return WithPorts(MainBlock(ops), "x", "y", constants);
  }
  // Checks the result, and returns the steps after the upload.
  Strings Steps(const Model& model, Precision precision = Precision::kFloat16) {
    const Options options{.place = TestPlace(), .precision = precision};
    Predictor narrow(model, options);
    Predictor exact(model);
    const Tensor x = RandomFloats({4, 4}, random_);
    for (Predictor* predictor : {&narrow, &exact}) {
      predictor->SetInput("x", x);
      predictor->Run();
    }
    EXPECT_TRUE(Matches(narrow.Output(0), exact.Output(0),
                        precision == Precision::kFloat16 ? 2e-3 : 2e-2));
    Strings steps;
    for (const PlacedStep& step : PlanPlacement(model, options))
      steps.push_back(step.type);
    return {steps.begin() + 1, steps.end()};
  }

  std::mt19937 random_{1};
};

TEST_F(NarrowFloats, TensorsStayNarrowUntilTheLastProduct) {
  const Model model = Between({Op("layer_norm", "X=a Scale=s", "Y=n"),
                               Op("elementwise_add", "X=n Y=a", "Out=b")},
                              {{"s", RandomFloats({4}, random_)}});
  for (const Precision precision : {Precision::kFloat16, Precision::kBfloat16})
    EXPECT_THAT(Steps(model, precision),
                ElementsAre("@convert", "@fused_linear", "transpose2",
                            "layer_norm", "elementwise_add", "@fused_linear",
                            "@convert", "@fused_linear", "softmax"));
}

TEST_F(NarrowFloats, WhatCouldLeaveTheRangeOfFloat16StaysInFloat32) {
  const OpDesc back = Op("scale", "X=large", "Out=b", {{"scale", 1e-6}});
  Steps(Between({Op("scale", "X=a", "Out=large", {{"scale", 1e6}}), back}));
  Steps(Between({Op("elementwise_mul", "X=a Y=k", "Out=large"), back},
                {{"k", Floats({1}, {1e6})}}));
  Steps(Between({Op("elementwise_mul", "X=a Y=k", "Out=small"),
                 Op("elementwise_mul", "X=small Y=m", "Out=t"),
                 Op("elementwise_mul", "X=t Y=m", "Out=b")},
                {{"k", Floats({1}, {1e-8})}, {"m", Floats({1}, {1e4})}}));
  Steps(Between({Op("scale", "X=a", "Out=small", {{"scale", 1e-8}}),
                 Op("elementwise_mul", "X=small Y=m", "Out=t"),
                 Op("elementwise_mul", "X=t Y=m", "Out=b")},
                {{"m", Floats({1}, {1e4})}}));
  Steps(Between({Op("elementwise_mul", "X=a Y=k", "Out=t"),
                 Op("square", "X=t", "Out=large"), back},
                {{"k", Floats({1}, {1000})}}));
}

TEST_F(NarrowFloats, NorDoesItFuseIntoANarrowProduct) {
  const OpDesc rooted = Op("sqrt", "X=large", "Out=root");
  const OpDesc root_back = Op("scale", "X=root", "Out=b", {{"scale", 1e-3}});
  Steps(Between({Op("sigmoid", "X=product", "Out=s"),
                 Op("scale", "X=s", "Out=large", {{"scale", 1e6}}), rooted,
                 root_back}));
  Steps(Between({Op("scale", "X=product", "Out=s", {{"bias", 12.0}}),
                 Op("exp", "X=s", "Out=large"), rooted, root_back}));
  for (const std::string activation : {"assign", "leaky_relu"})
    Steps(Between(
        {Op("scale", "X=x", "Out=mask", {{"scale", 1e6}, {"bias", -1e7}}),
         Op("elementwise_add", "X=product Y=mask", "Out=masked"),
         Op(activation, "X=masked", "Out=scores"),
         Op("softmax", "X=scores", "Out=b")}));
  Steps(Between({Op("elementwise_mul", "X=product Y=k", "Out=t"),
                 Op("elementwise_mul", "X=t Y=t", "Out=large"),
                 Op("layer_norm", "X=large", "Y=b")},
                {{"k", Floats({1}, {1000})}}));
}

TEST_F(NarrowFloats, TheLastProductMayGiveAnyFloat32) {
  Steps(WithPorts(MainBlock({Op("matmul_v2", "X=x Y=w", "Out=product"),
                             Op("scale", "X=product", "Out=y",
                                {{"scale", 3e4}, {"bias", 6e4}})}),
                  "x", "y", {{"w", RandomFloats({4, 4}, random_)}}));
}

TEST_F(NarrowFloats, AGateKeepsItsProductNarrow) {
  const Strings steps =
      Steps(Between({Op("sigmoid", "X=a", "Out=gate"),
                     Op("elementwise_mul", "X=a Y=gate", "Out=b")}));
  EXPECT_EQ(std::ranges::count(steps, "@convert"), 2);
}

TEST_F(NarrowFloats, AMeanKeepsTheDTypeThatItAsksFor) {
  Steps(Between({Op("reduce_mean", "X=a", "Out=b",
                    {{"dim", Ints{0}},
                     {"keep_dim", true},
                     {"out_dtype", DType::kFloat32}})}));
}

TEST_F(NarrowFloats, AnOperatorMarkedForOneDnnKeepsItsMeaning) {
  Steps(Between(
      {Op("reshape2", "X=a", "Out=image", {{"shape", Ints{1, 1, 4, 4}}}),
       Op("bilinear_interp_v2", "X=image", "Out=half",
          {{"scale", Reals{0.5, 1}},
           {"align_corners", false},
           {"align_mode", 1},
           {"use_mkldnn", true}}),
       Op("reshape2", "X=half", "Out=b", {{"shape", Ints{2, 4}}})}));
}

TEST_F(NarrowFloats, AShapeIsReadFromTheNarrowTensor) {
  const Strings steps =
      Steps(Between({Op("shape", "Input=a", "Out=dims"),
                     Op("reshape2", "X=a Shape=dims", "Out=b")}));
  EXPECT_EQ(std::ranges::count(steps, "@convert"), 2);
}

}  // namespace
}  // namespace paddle_ops

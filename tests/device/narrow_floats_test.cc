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
  // The operators go from `a` to `b`, between two products.
  Model Between(std::vector<OpDesc> ops, ParameterMap constants = {}) {
    ops.insert(ops.begin(), {Op("matmul_v2", "X=x Y=w", "Out=product"),
                             Op("transpose2", "X=product", "Out=a",
                                {{"axis", Ints{1, 0}}})});
    ops.insert(ops.end(), {Op("matmul_v2", "X=b Y=w", "Out=logits"),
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

TEST_F(NarrowFloats, TensorsStayNarrowFromTheFirstProductToTheLast) {
  const Model model = Between({Op("layer_norm", "X=a Scale=s", "Y=n"),
                               Op("elementwise_add", "X=n Y=a", "Out=b")},
                              {{"s", RandomFloats({4}, random_)}});
  for (const Precision precision : {Precision::kFloat16, Precision::kBfloat16})
    EXPECT_THAT(
        Steps(model, precision),
        ElementsAre("@convert", "@fused_linear", "transpose2", "layer_norm",
                    "elementwise_add", "@fused_linear", "@convert", "softmax"));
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

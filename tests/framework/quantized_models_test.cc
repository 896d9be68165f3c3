// The forms in which Paddle's tools write quantised models. Scales here are
// powers of two times 127, so that every sum is exact, and the passes must keep
// each rounding.

#include <cmath>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/support/fusions.h"

namespace paddle_ops {
namespace {

using testing::Contains;
using testing::Key;
using testing::Not;
using testing::Pair;

// A plain 3x3 layer would stay in float32 on some CPUs.
const AttrMap kDilated = {{"paddings", Ints{2, 2}}, {"dilations", Ints{2, 2}}};

class QuantizedModel : public testing::Test {
 protected:
  Tensor Levels(const Shape& shape, float step = 1) {
    std::vector<float> values = RandomFloats(shape, random_).ToVector<float>();
    for (float& value : values) value = std::round(value * 127) * step;
    // Each output channel, along either axis, reaches the top level.
    for (int64_t i = 0; i < shape[0]; ++i)
      values[i * (shape.NumElements() / shape[0])] = 127 * step;
    for (int64_t i = 0; shape.rank() == 2 && i < shape[1]; ++i)
      values[i] = -127 * step;
    return Floats(shape, values);
  }
  std::string Scale(float step, int64_t count = 1) {
    const std::string name = StrCat("scale", parameters_.size());
    parameters_[name] = Floats({count}, std::vector(count, 127 * step));
    return name;
  }
  void Add(const std::string& type, const std::string& inputs,
           const std::string& outputs, AttrMap attrs = {}) {
    ops_.push_back(Op(type, inputs, outputs, std::move(attrs)));
  }
  void FakeQuantize(
      const std::string& in, const std::string& out, float step,
      const char* type = "fake_quantize_dequantize_moving_average_abs_max") {
    const std::string scale = Scale(step);
    Add(type, StrCat("X=", in, " InScale=", scale),
        StrCat("Out=", out, " OutScale=", scale), {{"is_test", true}});
  }
  void QuantizeLinear(const std::string& in, const std::string& out, float step,
                      int bits = 8) {
    const std::string scale = Scale(step);
    const AttrMap attrs = {{"quant_axis", -1}, {"bit_length", bits}};
    Add("quantize_linear", StrCat("X=", in, " Scale=", scale),
        "Y=" + out + ".levels", attrs);
    Add("dequantize_linear", StrCat("X=", out, ".levels Scale=", scale),
        "Y=" + out, attrs);
  }
  void DequantizeWeight(const std::string& name, const Shape& shape, int axis) {
    parameters_[name + ".levels"] = Levels(shape).Cast(DType::kInt8);
    Add("dequantize_linear",
        StrCat("X=", name, ".levels Scale=", Scale(0x1p-9F, shape[axis])),
        "Y=" + name, {{"quant_axis", axis}});
  }
  // A first layer, which leaves the image `in` in NHWC.
  void Stem() {
    parameters_["stem"] = Levels({16, 1, 1, 1}, 0x1p-7F);
    Add("conv2d", "Input=x Filter=stem", "Output=in");
  }
  StepCounts Steps(const Shape& shape, const std::string& fetches = "y") {
    return StepsAfterPasses(ops_, {{"x", Levels(shape, 0x1p-7F)}}, fetches,
                            parameters_);
  }

  std::vector<OpDesc> ops_;
  ParameterMap parameters_;
  std::mt19937 random_{9};
};

TEST_F(QuantizedModel, WeightsWithAStoredOutScaleAreFolded) {
  Stem();
  FakeQuantize("in", "q", 0x1p-7F);
  parameters_["w"] = Levels({24, 16, 3, 3}, 0x1p-9F);
  Add("fake_channel_wise_quantize_dequantize_abs_max", "X=w",
      "Out=wq OutScale=" + Scale(1, 24));
  Add("conv2d", "Input=q Filter=wq", "Output=sum", kDilated);
  Add("moving_average_abs_max_scale", "X=sum", "Out=seen");
  Add("relu", "X=seen", "Out=y");
  EXPECT_EQ(Steps({2, 1, 9, 7}), (StepCounts{{"@fused_conv2d", 1},
                                             {"@requantize", 1},
                                             {"@int8_conv2d", 1},
                                             {"transpose2", 1}}));
  // A scale that is fetched is still measured.
  EXPECT_THAT(Steps({1, 1, 3, 3}, "y," + ops_[2].Output("OutScale")),
              Not(Contains(Key("@int8_conv2d"))));
}

TEST_F(QuantizedModel, FrozenLevelsAreScaledBackAfterTheProduct) {
  Stem();
  FakeQuantize("in", "q", 0x1p-7F, "fake_quantize_moving_average_abs_max");
  parameters_["w"] = Levels({8, 16, 1, 1}).Cast(DType::kInt8);
  parameters_["w2"] = Levels({8, 16, 2, 2});
  Add("conv2d", "Input=q Filter=w", "Output=a");
  Add("fake_dequantize_max_abs", "X=a Scale=" + Scale(1), "Out=y",
      {{"max_range", 127 * 0x1p14F}});
  Add("conv2d", "Input=q Filter=w2", "Output=b", {{"strides", Ints{2, 2}}});
  Add("fake_channel_wise_dequantize_max_abs",
      StrCat("X=b Scales=", Scale(0x1p-8F, 8), ",", Scale(0x1p-7F)), "Out=z",
      {{"quant_bits", Ints{8, 8}}});
  EXPECT_EQ(Steps({1, 1, 6, 6}, "y,z"), (StepCounts{{"@fused_conv2d", 1},
                                                    {"@requantize", 1},
                                                    {"@int8_conv2d", 2},
                                                    {"transpose2", 2}}));
}

TEST_F(QuantizedModel, Int8WeightsWithNoDequantizerAreRefused) {
  Predictor predictor(
      WithPorts(MainBlock({Op("matmul_v2", "X=x Y=w", "Out=y")}), "x", "y",
                {{"w", Levels({2, 2}).Cast(DType::kInt8)}}));
  predictor.SetInput("x", Levels({1, 2}));
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"dtype"}));
}

TEST_F(QuantizedModel, LinearLayersTakeLevelsEitherWayRound) {
  QuantizeLinear("x", "q", 0x1p-8F);
  DequantizeWeight("w", {33, 20}, 1);
  Add("matmul_v2", "X=q Y=w", "Out=hidden");
  Add("relu", "X=hidden", "Out=active");
  QuantizeLinear("active", "q2", 0x1p-6F);
  DequantizeWeight("w2", {5, 20}, 0);
  Add("matmul_v2", "X=q2 Y=w2", "Out=y", {{"trans_y", true}});
  EXPECT_EQ(Steps({2, 30, 33}),
            (StepCounts{{"@requantize", 2}, {"@int8_linear", 2}}));
}

// Levels that are never negative take a kernel of their own.
TEST_F(QuantizedModel, NegativeLevelsSurviveWhateverPrecedesThem) {
  const std::vector<std::vector<OpDesc>> chains = {
      {Op("relu", "X=x", "Out=in")},
      {Op("leaky_relu", "X=x", "Out=in", {{"alpha", 0.5}})},
      {Op("clip", "X=x", "Out=in", {{"min", -0.25}, {"max", 1.0}})},
      {Op("relu", "X=x", "Out=t"),
       Op("clip", "X=t", "Out=in", {{"min", -1.0}, {"max", -0.5}})},
      {Op("relu", "X=x", "Out=t"),
       Op("scale", "X=t", "Out=in", {{"scale", -1.0}})},
      {Op("relu", "X=x", "Out=t"),
       Op("scale", "X=t", "Out=in", {{"bias", -0.5}})},
      {Op("relu", "X=x", "Out=t"), Op("elementwise_mul", "X=t Y=t", "Out=u"),
       Op("elementwise_sub", "X=u Y=t", "Out=in")},
      {Op("relu", "X=x", "Out=t"), Op("elementwise_add", "X=t Y=x", "Out=in")}};
  for (const std::vector<OpDesc>& chain : chains) {
    ops_ = chain;
    QuantizeLinear("in", "q", 0x1p-7F);
    DequantizeWeight("w", {16, 4}, 1);
    Add("matmul_v2", "X=q Y=w", "Out=y");
    EXPECT_THAT(Steps({3, 16}), Contains(Pair("@int8_linear", 1)));
  }
}

TEST_F(QuantizedModel, OnlyEightBitsOnBothSidesRunAsInt8) {
  QuantizeLinear("x", "wide", 0x1p-8F, 12);
  DequantizeWeight("w", {16, 4}, 1);
  Add("matmul_v2", "X=wide Y=w", "Out=y");
  QuantizeLinear("x", "narrow", 0x1p-8F);
  parameters_["floats"] = RandomFloats({16, 4}, random_);
  Add("matmul_v2", "X=narrow Y=floats", "Out=z");
  EXPECT_THAT(Steps({3, 16}, "y,z"), Contains(Pair("@fused_linear", 2)));
}

TEST_F(QuantizedModel, ResidualsStayInt8AndKeepEveryRounding) {
  Stem();
  FakeQuantize("in", "q", 0x1p-7F);
  DequantizeWeight("w", {16, 16, 3, 3}, 0);
  DequantizeWeight("w2", {16, 16, 1, 1}, 0);
  Add("conv2d", "Input=q Filter=w", "Output=a", kDilated);
  FakeQuantize("a", "aq", 0x1p-6F);
  Add("elementwise_add", "X=q Y=aq", "Out=sum");
  FakeQuantize("sum", "sq", 0x1p-5F);
  Add("relu", "X=sq", "Out=active");
  QuantizeLinear("active", "coarse", 0x1p-4F);
  Add("conv2d", "Input=coarse Filter=w2", "Output=b");
  FakeQuantize("b", "bq", 0x1p-5F);
  FakeQuantize("active", "fine", 0x1p-6F);
  Add("elementwise_add", "X=bq Y=fine", "Out=y");
  // The larger image runs in bands.
  for (const Shape& shape : {Shape{2, 1, 5, 6}, Shape{1, 1, 260, 160}}) {
    const StepCounts steps = Steps(shape);
    EXPECT_THAT(steps, Contains(Pair("@int8_conv2d", 2)));
    EXPECT_THAT(steps, Not(Contains(Key("elementwise_add"))));
  }
}

TEST_F(QuantizedModel, DepthwiseLayersPoolsAndConcatenationsTakeLevels) {
  Stem();
  FakeQuantize("in", "q", 0x1p-7F);
  DequantizeWeight("w", {16, 1, 3, 3}, 0);
  Add("depthwise_conv2d", "Input=q Filter=w", "Output=a",
      {{"groups", 16}, {"paddings", Ints{1, 1}}});
  FakeQuantize("a", "aq", 0x1p-6F);
  Add("pool2d", "X=aq", "Out=top",
      {{"pooling_type", "max"},
       {"ksize", Ints{3, 3}},
       {"strides", Ints{1, 1}},
       {"paddings", Ints{1, 1}}});
  Add("relu", "X=q", "Out=active");
  Add("concat", "X=top,q,active", "Out=all", {{"axis", 1}});
  QuantizeLinear("all", "allq", 0x1p-5F);
  DequantizeWeight("w2", {8, 48, 1, 1}, 0);
  Add("conv2d", "Input=allq Filter=w2", "Output=y");
  Add("pool2d", "X=aq", "Out=z",
      {{"pooling_type", "avg"},
       {"ksize", Ints{2, 2}},
       {"strides", Ints{2, 2}}});
  for (const Shape& shape : {Shape{2, 1, 5, 6}, Shape{1, 1, 260, 160}}) {
    const StepCounts steps = Steps(shape, "y,z");
    EXPECT_THAT(steps, Contains(Pair("@int8_conv2d", 2)));
    EXPECT_THAT(steps, Contains(Pair("@int8_pool2d", 2)));
    // Two for the quantisers, one for each part and one for the mean's step.
    // None follows the concatenation, which therefore joins levels.
    EXPECT_THAT(steps, Contains(Pair("@requantize", 6)));
  }
  // A concatenation that is fetched, before or after its quantiser, keeps its
  // floats.
  EXPECT_THAT(Steps({1, 1, 4, 4}, "y,all"), Contains(Pair("@int8_conv2d", 2)));
  EXPECT_THAT(Steps({1, 1, 4, 4}, "y,allq"), Contains(Pair("@int8_conv2d", 2)));
}

TEST_F(QuantizedModel, PartsWithDifferentStepsAreJoinedAsFloats) {
  Stem();
  FakeQuantize("in", "fine", 0x1p-7F);
  FakeQuantize("in", "coarse", 0x1p-5F);
  DequantizeWeight("w", {8, 16, 1, 1}, 0);
  Add("conv2d", "Input=fine Filter=w", "Output=a");
  Add("conv2d", "Input=coarse Filter=w", "Output=b");
  Add("concat", "X=fine,coarse", "Out=y", {{"axis", 1}});
  EXPECT_THAT(Steps({1, 1, 4, 4}, "y,a,b"), Contains(Pair("@int8_conv2d", 2)));
}

TEST_F(QuantizedModel, AWindowOfPaddingAloneIsPooledAsFloats) {
  Stem();
  FakeQuantize("in", "q", 0x1p-7F);
  DequantizeWeight("w", {8, 16, 1, 1}, 0);
  Add("conv2d", "Input=q Filter=w", "Output=a");
  Add("pool2d", "X=q", "Out=y",
      {{"pooling_type", "max"},
       {"ksize", Ints{1, 1}},
       {"strides", Ints{1, 1}},
       {"paddings", Ints{1, 1}}});
  EXPECT_THAT(Steps({1, 1, 4, 4}, "y,a"), Contains(Pair("pool2d", 1)));
}

TEST_F(QuantizedModel, AWideFirstLayerTakesItsPlanesAsLevels) {
  FakeQuantize("x", "q", 0x1p-7F);
  DequantizeWeight("w", {48, 3, 5, 5}, 0);
  Add("conv2d", "Input=q Filter=w", "Output=a",
      {{"strides", Ints{2, 2}}, {"paddings", Ints{2, 2}}});
  FakeQuantize("a", "y", 0x1p-5F);
  for (const Shape& shape :
       {Shape{2, 3, 1, 1}, Shape{2, 3, 9, 6}, Shape{1, 3, 300, 200}})
    EXPECT_THAT(Steps(shape), Contains(Pair("@int8_conv2d", 1)));
}

TEST_F(QuantizedModel, AnAddendMayBroadcast) {
  Stem();
  Add("pool2d", "X=in", "Out=top",
      {{"pooling_type", "max"},
       {"global_pooling", true},
       {"ksize", Ints{1, 1}}});
  FakeQuantize("top", "small", 0x1p-6F);
  FakeQuantize("in", "large", 0x1p-5F);
  Add("elementwise_add", "X=small Y=large", "Out=y");
  EXPECT_THAT(Steps({2, 1, 3, 5}), Not(Contains(Key("elementwise_add"))));
}

TEST_F(QuantizedModel, LevelsThatAreDeclaredInt8MayBeFloats) {
  QuantizeLinear("x", "q", 0x1p-7F);
  DequantizeWeight("w", {16, 4}, 1);
  Add("matmul_v2", "X=q Y=w", "Out=y");
  Model model = WithPorts(MainBlock(ops_), "x", "y,q.levels", parameters_);
  model.program.blocks[0].vars.push_back(
      {.name = "q.levels", .dtype = DType::kInt8});
  Predictor plain(model, {.optimize = false});
  Predictor optimised(model);
  const Tensor x = Levels({3, 16}, 0x1p-7F);
  for (Predictor* predictor : {&plain, &optimised}) {
    predictor->SetInput("x", x);
    predictor->Run();
  }
  EXPECT_TRUE(Matches(optimised.Output(0), plain.Output(0)));
}

TEST_F(QuantizedModel, QuantizersAloneKeepANan) {
  FakeQuantize("x", "q", 0x1p-7F);
  FakeQuantize("q", "y", 0x1p-6F);
  FakeQuantize("q", "z", 0x1p-5F);
  EXPECT_EQ(StepsAfterPasses(ops_, {{"x", Floats({2}, {NAN, 0.3F})}}, "y,z",
                             parameters_),
            (StepCounts{{"@requantize", 3}}));
}

TEST_F(QuantizedModel, AScaleOfZeroKeepsPaddlesRule) {
  FakeQuantize("x", "y", 0, "fake_quantize_moving_average_abs_max");
  EXPECT_EQ(Steps({1, 20}),
            (StepCounts{{"fake_quantize_moving_average_abs_max", 1}}));
}

TEST(StoredScales, MayBeOneRowOfTheDeclaredLength) {
  const TempFolder folder;
  const auto load = [&](const Shape& stored) {
    Model model = WithPorts(Program(), "x", "x",
                            {{"scales", Tensor(DType::kFloat32, stored)}});
    model.program.blocks[0].vars[0].dims = Ints{4};
    SaveModel(model, folder / "a.pdmodel");
    return LoadModel(folder / "a.pdmodel")
        .parameters.at("scales")
        .Get<Tensor>();
  };
  EXPECT_EQ(load({1, 4}).numel(), 4);
  EXPECT_TRUE(Throws([&] { load({2, 2}); }, {"another model"}));
}

TEST(CompressedWeights, AreScaledBackAsTheyLoad) {
  const TempFolder folder;
  const auto load = [&](DType dtype, const Shape& shape, const Reals& steps) {
    Model model = WithPorts(
        MainBlock({Op("mul", "X=x Y=w", "Out=y", {{"w_quant_scale", steps}})}),
        "x", "y", {{"w", Floats(shape, {1, 2, 3, -127}).Cast(dtype)}});
    model.program.blocks[0].vars[0].dtype = DType::kFloat32;
    model.program.blocks[0].vars[0].dims = Ints(shape.begin(), shape.end());
    SaveModel(model, folder / "a.pdmodel");
    return LoadModel(folder / "a.pdmodel")
        .parameters.at("w")
        .Get<Tensor>()
        .ToVector<double>();
  };
  EXPECT_EQ(load(DType::kInt8, {2, 2}, {2}), (Reals{2, 4, 6, -254}));
  EXPECT_EQ(load(DType::kInt16, {2, 2}, {2, 0.5}), (Reals{2, 1, 6, -63.5}));
  EXPECT_EQ(load(DType::kInt8, {2, 2, 1, 1}, {2, 0.5}),
            (Reals{2, 4, 1.5, -63.5}));
  // The quantiser's test model keeps the attribute beside restored weights.
  EXPECT_EQ(load(DType::kFloat32, {2, 2}, {2}), (Reals{1, 2, 3, -127}));
  EXPECT_TRUE(Throws(
      [&] {
        load(DType::kInt8, {2, 2}, {1, 2, 3});
      },
      {"'w'", "3 scales"}, ErrorCode::kBadFile));
}

}  // namespace
}  // namespace paddle_ops

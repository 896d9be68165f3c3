// A short, seeded run of each fuzzer's target. Under the sanitizers it also
// finds bad reads and undefined behaviour.
#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <string>

#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

namespace paddle_ops::fuzz {

namespace {

std::string Mutate(std::string bytes, std::mt19937& random) {
  for (unsigned edits = 1 + random() % 3; edits > 0 && !bytes.empty();
       --edits) {
    const size_t at = random() % bytes.size();
    const size_t digit = bytes.find_first_of("0123456789", at);
    switch (random() % 6) {
      case 0:
        bytes.erase(at, 1 + random() % 40);
        break;
      case 1:
        bytes.insert(at, bytes.substr(random() % bytes.size(), 8));
        break;
      case 2:
        bytes[at] = static_cast<char>(random());
        break;
      default:
        bytes[digit < bytes.size() ? digit : at] =
            static_cast<char>('0' + random() % 10);
    }
  }
  return bytes;
}

class Mutations : public testing::TestWithParam<size_t> {};

TEST_P(Mutations, GiveAResultOrAnError) {
  const Target& target = Targets()[GetParam()];
  const std::vector<std::string> seeds = target.seeds();
  const int rounds = target.name == "pir" ? 600 : 12'000;
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = seeds[round % seeds.size()];
    if (target.name == "program") {
      for (unsigned count = 2 + random() % 10; count > 0; --count)
        bytes += static_cast<char>(random());
    } else {
      bytes = Mutate(bytes, random);
    }
    accepted += target.run(bytes) ? 1 : 0;
  }
  // Otherwise the mutations test little.
  EXPECT_GT(accepted, rounds / 100);
  EXPECT_LT(accepted, rounds);
}

TEST(Findings, HugeTablesAreRefusedBeforeTheyAreBuilt) {
  for (const OpDesc& op :
       {Op("pad", "X=x", "Out=y",
           {{"paddings", Ints{0, 0, 0, 0, 0, int64_t{1} << 32}}}),
        Op("linear_interp_v2", "X=x", "Out=y", {{"out_w", 1 << 26}}),
        Op("expand_v2", "X=x", "Out=y",
           {{"shape", Ints{int64_t{1} << 40, 1, 1, 1}}})}) {
    Predictor predictor(WithPorts(MainBlock({op}), "x", "y"),
                        {.memory_limit = 1 << 20});
    predictor.SetInput("x", Floats({1, 1, 1}, {1}));
    EXPECT_TRUE(Throws([&] { predictor.Run(); }, {op.type},
                       ErrorCode::kResourceExhausted));
  }
}

TEST(Findings, AProductOfNoDepthIsZerosOnAnyThread) {
  for (const DType dtype : {DType::kFloat32, DType::kFloat64, DType::kInt32}) {
    Scope scope;
    scope.Var("x") = Tensor(dtype, {200'100, 0});
    scope.Var("y") = Tensor(dtype, {0, 2});
    Executor(MainBlock({Op("matmul_v2", "X=x Y=y", "Out=z")}), {.threads = 2})
        .Run(scope);
    EXPECT_TRUE(
        Matches(scope.Get("z").Get<Tensor>(), Tensor(dtype, {200'100, 2})));
  }
}

TEST(Findings, AnOverriddenAttributeMayNameAVariable) {
  Predictor predictor(WithPorts(
      MainBlock({Op("fill_constant", "ValueTensor=x", "Out=y",
                    {{"shape", Ints{2}},
                     {"dtype", DType::kFloat32},
                     {"str_value", Attribute::FromVariables({"x"})}})}),
      "x", "y"));
  predictor.SetInput("x", Floats({1}, {3}));
  predictor.Run();
  EXPECT_TRUE(Matches(predictor.Output(0), Floats({2}, {3, 3})));
}

TEST(Findings, PassesLeaveAnAxisOutOfRangeToItsOperator) {
  std::mt19937 random(1);
  // The first is fused into the convolution, and the second only follows its
  // layout.
  for (const char* type : {"elementwise_add", "elementwise_max"}) {
    for (const int axis : {INT32_MIN, INT32_MAX}) {
      Predictor predictor(
          WithPorts(MainBlock({Op("conv2d", "Input=x Filter=w", "Output=c"),
                               Op(type, "X=c Y=b", "Out=y", {{"axis", axis}})}),
                    "x", "y",
                    {{"w", RandomFloats({2, 2, 1, 1}, random)},
                     {"b", Floats({2}, {1, 2})}}));
      predictor.SetInput("x", RandomFloats({1, 2, 2, 2}, random));
      EXPECT_TRUE(Throws([&] { predictor.Run(); }, {type, "axis"}));
    }
  }
}

TEST(Findings, ManySamplesOfARampAverageToTheCentreOfEachBin) {
  Scope scope;
  scope.Var("x") = Floats({1, 1, 2, 3}, {0, 1, 2, 10, 11, 12});
  scope.Var("boxes") = WithLod(Floats({1, 4}, {0, 0, 2, 1}), {{0, 1}});
  Executor(MainBlock({Op("roi_align", "X=x ROIs=boxes", "Out=y",
                         {{"pooled_width", 2}, {"sampling_ratio", 4096}})}))
      .Run(scope);
  EXPECT_TRUE(Matches(scope.Get("y").Get<Tensor>(),
                      Floats({1, 1, 1, 2}, {5.5, 6.5}), 1e-6));
}

INSTANTIATE_TEST_SUITE_P(Each, Mutations,
                         testing::Range<size_t>(0, Targets().size()),
                         [](const auto& test) {
                           return std::string(Targets()[test.param].name);
                         });

}  // namespace

}  // namespace paddle_ops::fuzz

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/compute/elementwise/requantize.h"
#include "paddle_ops/operators/compute/gemm/levels.h"
#include "tests/compute/every_target.h"
#include "tests/compute/narrow_products.h"
#include "tests/support/reference_kernels.h"

namespace paddle_ops::compute {
namespace {

using Kind = RequantizeStage::Kind;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

std::vector<int8_t> Levels(int64_t count, std::mt19937& random,
                           bool has_negatives = true) {
  std::vector<int8_t> levels(count);
  for (int8_t& level : levels)
    level = static_cast<int8_t>(random() % (has_negatives ? 256 : 128));
  return levels;
}

bool Takes(const Int8Kernels& kernels, const std::vector<int8_t>& in) {
  return kernels.takes_negatives || std::ranges::min(in) >= 0;
}

TEST_P(EveryTarget, Int8ConvolutionsOfAnyGeometry) {
  for (int seed = 0; seed < 60; ++seed) {
    const ConvShape shape = NarrowShape(seed, random_);
    const auto in = Levels(shape.batch * shape.in_pixels() * shape.in_channels,
                           random_, seed % 7 < 3);
    const auto filter =
        Levels(shape.out_channels * shape.in_channels * shape.taps(), random_);
    std::vector<float> scales = Values(shape.out_channels);
    for (float& scale : scales) scale /= 10000;
    const std::vector<float> bias = Values(shape.out_channels);
    const std::vector<float> addend =
        Values(shape.batch * shape.out_pixels() * shape.out_channels);
    // Without an epilogue, every sum must be exact.
    const bool is_bare = seed % 2 == 0;
    const Epilogue epilogue =
        is_bare
            ? Epilogue()
            : Epilogue{bias.data(),
                       seed % 4 == 1 ? addend.data() : nullptr,
                       {static_cast<ActivationKind>(seed % 11), 0.25F, 0.5F},
                       scales.data()};
    const Reals want = NaiveConv2d(
        shape, false, std::vector<float>(in.begin(), in.end()).data(), false,
        std::vector<float>(filter.begin(), filter.end()).data(), epilogue);
    for (const Int8Kernels& kernels : SupportedInt8Kernels()) {
      if (!Takes(kernels, in)) continue;
      EXPECT_TRUE(Near(Convolve(kernels, shape, in, filter, epilogue, pool_),
                       want, is_bare ? 0 : 1e-5))
          << "seed " << seed << ", " << kernels.name;
    }
  }
}

TEST_P(EveryTarget, Int8DepthwiseSumsAreExact) {
  for (int seed = 0; seed < 30; ++seed) {
    const auto axis = [&] {
      ConvAxis made{Between(5, 23), 0, 3 + seed % 3,
                    Between(1, 2),  1, Between(0, 2)};
      made.out = (made.in + 2 * made.pad - made.span()) / made.stride + 1;
      return made;
    };
    const int64_t channels = Between(1, 35);
    const ConvShape shape{1, channels, channels, channels, {}, axis(), axis()};
    const auto in = Levels(shape.in_pixels() * channels, random_);
    const auto filter = Levels(channels * shape.taps(), random_);
    const std::vector<float> scales = Values(channels);
    const std::vector<float> bias = Values(channels);
    const Epilogue epilogue =
        seed % 2 == 0 ? Epilogue()
                      : Epilogue{.bias = bias.data(), .scales = scales.data()};
    std::vector<float> out(shape.out_pixels() * channels, kNan);
    PackDepthwiseConv2d(shape, filter.data())
        ->Run(shape, in.data(), false, epilogue, out.data(), nullptr, pool_);
    EXPECT_TRUE(Near(
        out,
        NaiveConv2d(shape, false,
                    std::vector<float>(in.begin(), in.end()).data(), false,
                    std::vector<float>(filter.begin(), filter.end()).data(),
                    epilogue),
        seed % 2 == 0 ? 0 : 1e-5))
        << "seed " << seed;
  }
}

// Each CPU's kernels are named in the report, so that a run under an emulator
// shows what it checked.
TEST_P(EveryTarget, NarrowKernelsHaveDistinctNames) {
  std::set<std::string> names;
  for (const Int8Kernels& kernels : SupportedInt8Kernels())
    EXPECT_TRUE(names.insert(StrCat("int8 ", kernels.name)).second);
  for (const Bfloat16Kernels& kernels : SupportedBfloat16Kernels())
    EXPECT_TRUE(names.insert(StrCat("bfloat16 ", kernels.name)).second);
  for (const std::string& name : names)
    std::cout << "Kernels: " << name << '\n';
}

TEST_P(EveryTarget, Int8SumsOfTheLargestLevelsDoNotSaturate) {
  const ConvShape shape{1, kMostInt8Depth, 1};
  EXPECT_TRUE(BestInt8Kernels(/*has_negatives=*/true).takes_negatives);
  for (const Int8Kernels& kernels : SupportedInt8Kernels()) {
    for (const int8_t a : {-128, 127}) {
      if (!Takes(kernels, {a})) continue;
      for (const int8_t b : {-128, 127}) {
        EXPECT_EQ(Convolve(kernels, shape, std::vector(kMostInt8Depth, a),
                           std::vector(kMostInt8Depth, b), {}, pool_)[0],
                  static_cast<float>(kMostInt8Depth * a * b));
      }
    }
  }
}

TEST_P(EveryTarget, Int8ProductsWithWeightsPastTheCache) {
  constexpr int64_t kRows = 19;
  constexpr int64_t kDepth = 1030;
  constexpr int64_t kColumns = 135;
  const auto in = Levels(kRows * kDepth, random_, false);
  const auto weights = Levels(kColumns * kDepth, random_);
  std::vector<float> want;
  for (int64_t i = 0; i < kRows * kColumns; ++i) {
    int sum = 0;
    for (int64_t k = 0; k < kDepth; ++k)
      sum += in[i / kColumns * kDepth + k] * weights[i % kColumns * kDepth + k];
    want.push_back(static_cast<float>(sum));
  }
  for (const Int8Kernels& kernels : SupportedInt8Kernels())
    EXPECT_EQ(
        Convolve(kernels, {kRows, kDepth, kColumns}, in, weights, {}, pool_),
        want);
}

TEST_P(EveryTarget, RoundingTakesHalvesEitherWay) {
  // The repeats reach each lane, and the loops of every width.
  constexpr size_t kCount = 9;
  const float values[kCount] = {0.5F,        1.5F, 2.5F, -0.5F, -2.5F,
                                0.49999997F, 300,  -300, kNan};
  std::vector<float> in;
  while (in.size() < 13 * kCount) in.push_back(values[in.size() % kCount]);
  const auto round = [&](bool to_even, auto zero) {
    const RequantizeStage stage{Kind::kRound, {.halves_to_even = to_even}};
    std::vector out(in.size(), zero);
    Requantize({&stage, 1}, {in.data()}, {}, {out.data(), sizeof(zero) == 1}, 0,
               std::ssize(in));
    EXPECT_EQ(std::memcmp(out.data(), out.data() + kCount,
                          (in.size() - kCount) * sizeof(zero)),
              0);
    out.resize(kCount);
    return out;
  };
  EXPECT_THAT(round(true, int8_t{}),
              testing::ElementsAre(0, 2, 2, 0, -2, 0, 127, -128, 0));
  EXPECT_THAT(round(false, int8_t{}),
              testing::ElementsAre(1, 2, 3, -1, -3, 0, 127, -128, 0));
  EXPECT_THAT(round(false, 0.0F), testing::ElementsAre(1, 2, 3, -1, -3, 0, 127,
                                                       -128, testing::IsNan()));
}

TEST_P(EveryTarget, RequantizeAddsAndRoundsLevelsInPlace) {
  // These numbers are exact in binary, so that no rounding is in doubt.
  const std::vector<RequantizeStage> stages = {
      {.activation = {.post_scale = 0.25F}},
      {Kind::kAdd, {.step = 0.5F}},
      {.activation = {ActivationKind::kRelu}},
      {Kind::kRound, {.factor = 2, .low = -127, .high = 100}}};
  for (const int64_t count : {1, 17, 1024, 2100}) {
    std::vector<int8_t> levels = Levels(count + 2, random_);
    const std::vector<int8_t> addend = Levels(count + 2, random_);
    std::vector<int8_t> want = levels;
    for (int64_t i = 1; i <= count; ++i)
      want[i] = static_cast<int8_t>(
          std::clamp(std::nearbyint(levels[i] * 0.5 + addend[i]), 0.0, 100.0));
    Requantize(stages, {levels.data(), true}, {addend.data(), true},
               {levels.data(), true}, 1, count + 1);
    EXPECT_EQ(levels, want) << count;
  }
}

TEST(FindLevels, FindsAnyGridAndNothingElse) {
  std::mt19937 random(3);
  for (int top = 0; top <= 128; ++top) {
    const float step = top % 2 == 0 ? 0.0123F : -7.7e-5F;
    std::vector<float> weights;
    for (const int8_t level : Levels(200, random))
      weights.push_back(static_cast<float>(std::clamp<int>(level, -top, top)) *
                        step);
    weights[199] = static_cast<float>(-top) * step;
    std::vector<int8_t> levels(weights.size());
    float found = kNan;
    ASSERT_TRUE(FindLevels(weights.data(), 200, levels.data(), found)) << top;
    for (size_t i = 0; i < weights.size(); ++i)
      ASSERT_NEAR(levels[i] * found, weights[i], 1e-4 * std::abs(step)) << top;
    if (top < 100) continue;
    for (const float stranger : {0.3F * step, 1e-6F * step, kNan,
                                 std::numeric_limits<float>::infinity()}) {
      weights[150] = stranger;
      EXPECT_FALSE(FindLevels(weights.data(), 200, levels.data(), found))
          << top;
    }
  }
}

}  // namespace
}  // namespace paddle_ops::compute

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "paddle_ops/platform/half.h"
#include "tests/compute/every_target.h"
#include "tests/compute/narrow_products.h"
#include "tests/support/reference_kernels.h"

namespace paddle_ops::compute {
namespace {

std::vector<float> Rounded(std::vector<float> values) {
  for (float& value : values) value = BFloat16(value);
  return values;
}

TEST_P(EveryTarget, Bfloat16ConvolutionsRoundOnlyTheirOperands) {
  for (int seed = 0; seed < 40; ++seed) {
    // The last is deep enough to be summed in slices.
    const ConvShape shape =
        seed < 39 ? NarrowShape(seed, random_) : ConvShape{19, 1031, 70};
    const auto in = Values(shape.batch * shape.in_pixels() * shape.in_channels);
    const auto filter =
        Values(shape.out_channels * shape.in_channels * shape.taps());
    const auto bias = Values(shape.out_channels);
    const auto addend =
        Values(shape.batch * shape.out_pixels() * shape.out_channels);
    const Epilogue epilogue{
        seed % 4 > 0 ? bias.data() : nullptr,
        seed % 2 == 1 ? addend.data() : nullptr,
        {static_cast<ActivationKind>(seed % 11), 0.25F, 0.5F}};
    const Reals want = NaiveConv2d(shape, false, Rounded(in).data(), false,
                                   Rounded(filter).data(), epilogue);
    for (const Bfloat16Kernels& kernels : SupportedBfloat16Kernels()) {
      EXPECT_TRUE(Near(Convolve(kernels, shape, in, filter, epilogue, pool_),
                       want, 1e-4))
          << "seed " << seed << ", " << kernels.name;
    }
  }
}

TEST_P(EveryTarget, Bfloat16RoundsHalvesToEvenAndKeepsRowsApart) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  // An odd depth, so that a pixel's last word is padded.
  const std::vector<float> in = {1 + 0x1p-8F, 0, 0,
                                 1 + 0x3p-8F, 0, 0,
                                 0,           0, std::nanf("0x7fffff"),
                                 kInfinity,   0, 0,
                                 0,           0, -1 - 0x1.01p-8F};
  for (const Bfloat16Kernels& kernels : SupportedBfloat16Kernels()) {
    EXPECT_THAT(Convolve(kernels, {5, 3, 1}, in, {1, 1, 1}, {}, pool_),
                testing::ElementsAre(1, 1 + 0x1p-6F, testing::IsNan(),
                                     kInfinity, -1 - 0x1p-7F))
        << kernels.name;
  }
}

}  // namespace
}  // namespace paddle_ops::compute

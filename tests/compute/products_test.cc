#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <vector>

#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/operators/compute/gemm/packed_product.h"
#include "tests/compute/every_target.h"
#include "tests/support/reference_kernels.h"

namespace paddle_ops::compute {
namespace {

constexpr float kUnwritten = std::numeric_limits<float>::quiet_NaN();

// An epilogue that owns its arrays. The seed picks its parts.
struct RandomEpilogue {
  RandomEpilogue(int seed, int64_t columns, int64_t count, std::mt19937& random)
      : bias(RandomFloats({columns}, random)),
        addend(RandomFloats({count}, random)),
        epilogue{seed % 3 > 0 ? bias.data<float>() : nullptr,
                 seed % 4 == 1 ? addend.data<float>() : nullptr,
                 {static_cast<ActivationKind>(seed % 11), 0.25F, 0.5F,
                  seed % 5 == 0 ? -2.0F : 1, seed % 5 == 0 ? 0.5F : 0}} {}

  Tensor bias;
  Tensor addend;
  Epilogue epilogue;
};

using Packer =
    std::function<std::unique_ptr<Conv2d>(const ConvShape&, const float*)>;

void CheckConv(ConvShape shape, bool transposed, int seed, ThreadPool& pool,
               const Packer& pack = PackConv2d) {
  for (ConvAxis* axis : {&shape.height, &shape.width}) {
    const int64_t padding =
        axis->pad + (seed % 7 == 0 ? 0 : axis->pad) + (seed % 11 == 5 ? 1 : 0);
    axis->in = std::max(axis->in, axis->span() - (transposed ? 0 : padding));
    axis->out = transposed
                    ? std::max<int64_t>(axis->Reach(axis->in) - padding, 1)
                    : (axis->in + padding - axis->span()) / axis->stride + 1;
  }
  std::mt19937 random(seed);
  const int64_t count = shape.batch * shape.out_pixels() * shape.out_channels;
  const Tensor in =
      RandomFloats({shape.batch, shape.in_pixels(), shape.in_channels}, random);
  const Tensor filter = RandomFloats(
      {shape.in_channels / shape.groups, shape.out_channels, shape.taps()},
      random);
  const RandomEpilogue after(seed, shape.out_channels, count, random);
  const bool channels_first = random() % 3 == 0;
  const auto conv =
      (transposed ? PackTransposedConv2d : pack)(shape, filter.data<float>());
  AlignedArray<float> scratch(
      conv->ScratchBytes(shape, channels_first, pool.size()) / sizeof(float));
  std::fill_n(scratch.data(), scratch.size(), kUnwritten);
  Tensor out = Floats({count}, std::vector<float>(count, kUnwritten));
  conv->Run(shape, in.data<float>(), channels_first, after.epilogue,
            out.mutable_data<float>(),
            reinterpret_cast<std::byte*>(scratch.data()), pool);
  EXPECT_TRUE(Matches(
      out.Cast(DType::kFloat64),
      Tensor::Of({count}, NaiveConv2d(shape, transposed, in.data<float>(),
                                      channels_first, filter.data<float>(),
                                      after.epilogue)),
      2e-4))
      << "seed " << seed;
}

TEST_P(EveryTarget, Gemm) {
  for (int seed = 0; seed < 60; ++seed) {
    const int64_t rows = Between(1, seed % 6 == 0 ? 150 : 20);
    const int64_t depth = seed % 20 < 2 ? Between(700, 1700) : Between(0, 40);
    const int64_t columns = seed % 20 == 0 ? 1 : Between(1, 140);
    const int64_t depth_stride = seed % 2 == 0 ? columns : 1;
    const int64_t column_stride = seed % 2 == 0 ? 1 : depth;
    const std::vector<float> a = Values(rows * depth);
    const std::vector<float> b = Values(depth * columns);
    const RandomEpilogue after(seed, columns, rows * columns, random_);
    std::vector<float> out(rows * columns, kUnwritten);
    PackProduct(b.data(), depth, columns, seed % 2 != 0)
        ->Run(a.data(), rows, after.epilogue, out.data(), nullptr, pool_);
    Reals want(out.size());
    for (int64_t i = 0; i < rows * columns; ++i) {
      const float* row = a.data() + i / columns * depth;
      const float* column = b.data() + i % columns * column_stride;
      double sum = 0;
      for (int64_t k = 0; k < depth; ++k)
        sum += double{row[k]} * column[k * depth_stride];
      want[i] = NaiveEpilogue(after.epilogue, sum, i, columns);
    }
    EXPECT_TRUE(Near(out, want, 1e-4)) << "seed " << seed;
  }
}

TEST_P(EveryTarget, ARowGivesTheSameBitsAloneAsAmongOthers) {
  constexpr int64_t kRows = 9;
  for (int seed = 0; seed < 60; ++seed) {
    const int64_t depth = Between(1, seed % 5 == 0 ? 900 : 40);
    const int64_t columns =
        seed % 2 == 0 ? 8 * Between(1, 40) : Between(1, 300);
    const std::vector<float> a = Values(kRows * depth);
    const std::vector<float> bias = Values(columns);
    const std::vector<float> addend = Values(kRows * columns);
    const PackedMatrix b(Values(depth * columns).data(), depth, columns,
                         columns, 1);
    const Epilogue epilogue{
        bias.data(), addend.data(), {ActivationKind::kHardSwish}};
    std::vector<float> all(kRows * columns);
    std::vector<float> alone(columns);
    Gemm(a.data(), kRows, b, epilogue, all.data(), pool_);
    Gemm(a.data(), 1, b, epilogue, alone.data(), pool_);
    all.resize(columns);
    EXPECT_EQ(alone, all) << "seed " << seed;
  }
}

TEST_P(EveryTarget, ConvolutionsOfAnyGeometry) {
  for (int seed = 0; seed < 120; ++seed) {
    const auto axis = [&] {
      return ConvAxis{Between(1, 11), 0,
                      Between(1, 3),  Between(1, 3),
                      Between(1, 2),  Between(0, 2)};
    };
    const int64_t groups = seed % 4 == 0 ? Between(2, 3) : 1;
    CheckConv({Between(1, 2),
               groups * Between(1, 6),
               groups * Between(1, 20),
               groups,
               {},
               axis(),
               axis()},
              seed % 3 == 0, seed, pool_);
  }
}

TEST_P(EveryTarget, ConvolutionsOfTheUsualGeometries) {
  for (int seed = 0; seed < 30; ++seed) {
    const int64_t kernel = seed % 3 == 0 ? 1 : 3;
    const int64_t stride = seed % 5 == 0 ? 2 : 1;
    const auto axis = [&] {
      return ConvAxis{Between(1, 18), 0, kernel, stride, 1, kernel / 2};
    };
    CheckConv(
        {Between(1, 2), Between(3, 40), Between(8, 40), 1, {}, axis(), axis()},
        false, seed, pool_);
    const ConvAxis doubling{Between(1, 9), 0, 2, 2};
    CheckConv({1,
               Between(1, 9),
               seed % 2 == 0 ? 8 : Between(1, 3),
               1,
               {},
               doubling,
               doubling},
              true, seed, pool_);
  }
}

// These are summed in slices, or as dot products.
TEST_P(EveryTarget, DeepConvolutions) {
  for (int seed = 0; seed < 12; ++seed) {
    const auto axis = [&] {
      return ConvAxis{Between(1, 5), 0, 3, Between(1, 2), 1, 1};
    };
    CheckConv({1,
               Between(60, 300),
               seed % 3 == 0 ? 1 : Between(2, 20),
               1,
               {},
               axis(),
               axis()},
              false, seed, pool_);
  }
}

TEST_P(EveryTarget, WinogradConvolutions) {
  for (int seed = 0; seed < 44; ++seed) {
    // The large images have several blocks for each thread.
    const bool large = seed < 2;
    const auto axis = [&] {
      return ConvAxis{large ? 150 : Between(1, 13), 0, 3, 1, 1, Between(0, 2)};
    };
    CheckConv({Between(1, 2),
               Between(1, large ? 2 : 35),
               Between(1, large ? 2 : 80),
               1,
               {},
               axis(),
               axis()},
              false, seed, pool_,
              [&](const ConvShape& shape, const float* filter) {
                return PackWinogradConv2d(shape, filter, seed % 2 == 0 ? 2 : 4);
              });
  }
}

TEST_P(EveryTarget, ProductsLeaveTheCallersDenormalsAlone) {
  const std::vector<float> one = {1};
  float out = 0;
  MatMul({1, 1, 1}, one.data(), one.data(), &out, pool_);
  const volatile float least = std::numeric_limits<float>::denorm_min();
  EXPECT_EQ(std::bit_cast<uint32_t>(least * (out + out)), 2U);
}

TEST_P(EveryTarget, DepthwiseConvolutions) {
  for (int seed = 0; seed < 100; ++seed) {
    const int64_t kernel = seed % 4 == 0 ? Between(1, 7) : 3 + seed % 3 / 2 * 2;
    const auto axis = [&](int64_t longest) {
      return ConvAxis{Between(1, longest),
                      0,
                      kernel,
                      Between(1, 2),
                      seed % 9 == 0 ? 2 : 1,
                      Between(0, 3) > 0 ? kernel / 2 : 0};
    };
    const int64_t channels = seed % 2 == 0 ? 8 * Between(1, 4) : Between(1, 37);
    CheckConv(
        {Between(1, 2), channels, channels, channels, {}, axis(7), axis(45)},
        false, seed, pool_);
  }
}

}  // namespace
}  // namespace paddle_ops::compute

// The float32 kernels of training, against their float64 counterparts.

#include <cstdint>
#include <limits>
#include <vector>

#include "paddle_ops/operators/compute/channel_norm.h"
#include "paddle_ops/operators/compute/conv/conv2d_grad.h"
#include "paddle_ops/operators/compute/conv/general_conv.h"
#include "tests/compute/every_target.h"

namespace paddle_ops::compute {

namespace {

constexpr float kUnwritten = std::numeric_limits<float>::quiet_NaN();

Reals Widened(const std::vector<float>& values) {
  return {values.begin(), values.end()};
}

Reals Swapped(const Reals& values, int64_t batch, int64_t rows,
              int64_t columns) {
  Reals swapped(values.size());
  SwapLastTwoAxes(values.data(), batch, rows, columns, swapped.data());
  return swapped;
}

TEST_P(EveryTarget, ConvolutionGradients) {
  for (int seed = 0; seed < 60; ++seed) {
    const int64_t groups = seed % 3 == 0   ? Between(1, 37)
                           : seed % 3 == 1 ? 1
                                           : Between(1, 3);
    ConvShape shape{
        Between(1, 3),
        groups * (seed % 3 == 0 ? 1 : Between(1, seed < 6 ? 110 : 9)),
        groups * (seed % 3 == 0 ? 1 : Between(1, 20)), groups};
    for (ConvAxis* axis : {&shape.height, &shape.width}) {
      *axis = {0,
               0,
               seed % 5 == 0 ? 1 : Between(1, seed % 3 == 0 ? 9 : 4),
               seed % 2 == 0 ? 1 : Between(1, 3),
               Between(1, 2),
               seed % 4 == 0 ? 0 : Between(0, 3)};
      axis->in =
          axis->span() + Between(0, seed % 10 == 1 || seed % 12 == 6 ? 30 : 6);
      axis->out = (axis->in + axis->pad + (seed % 8 == 0 ? 0 : Between(0, 3)) -
                   axis->span()) /
                      axis->stride +
                  1;
    }
    const auto in = Values(shape.batch * shape.in_pixels() * shape.in_channels);
    const auto grad =
        Values(shape.batch * shape.out_pixels() * shape.out_channels);
    const auto filter =
        Values(shape.in_channels / groups * shape.out_channels * shape.taps());
    std::vector<float> in_grad(in.size(), kUnwritten);
    std::vector<float> filter_grad(filter.size(), kUnwritten);
    Conv2dInputGrad(shape, filter.data(), grad.data(), in_grad.data(), pool_);
    Conv2dFilterGrad(shape, in.data(), grad.data(), filter_grad.data(), pool_);

    const Reals planes =
        Swapped(Widened(in), shape.batch, shape.in_pixels(), shape.in_channels);
    const Reals grad_planes = Swapped(Widened(grad), shape.batch,
                                      shape.out_pixels(), shape.out_channels);
    Reals want(in.size());
    GeneralTransposedConv(Reversed(shape), grad_planes.data(),
                          Widened(filter).data(), want.data(), pool_);
    ASSERT_TRUE(Near(
        in_grad,
        Swapped(want, shape.batch, shape.in_channels, shape.in_pixels()), 1e-4))
        << seed;
    want.resize(filter.size());
    GeneralFilterGrad(shape, planes.data(), grad_planes.data(), want.data(),
                      pool_);
    ASSERT_TRUE(Near(filter_grad, want, 1e-4)) << seed;
  }
}

TEST_P(EveryTarget, ChannelMomentsSurviveALargeMean) {
  for (const AxisSplit split :
       {AxisSplit{700, 19, 1}, {3, 5, 37}, {40, 2, 3}}) {
    std::vector<float> x = Values(split.outer * split.extent * split.inner);
    for (float& value : x) value += 1000;
    const std::vector<float> grad = Values(std::ssize(x));
    const auto got = MeasureChannels(split, x.data(), grad.data(), pool_);
    const auto want =
        MeasureChannels(split, Widened(x).data(), Widened(grad).data(), pool_);
    for (int64_t k = 0; k < split.extent; ++k) {
      EXPECT_NEAR(got[k].mean, want[k].mean, 1e-5);
      EXPECT_NEAR(got[k].variance, want[k].variance, 1e-5);
      EXPECT_NEAR(got[k].grad_sum, want[k].grad_sum, 1e-4);
      EXPECT_NEAR(got[k].grad_dot, want[k].grad_dot, 1e-4);
    }
    const std::vector<float> a = Values(split.extent + 3);
    const Reals b = Widened(a);
    Reals applied(x.size());
    ApplyByChannel<double>(split, {&b[0], &b[1], &b[2], &b[3]},
                           Widened(x).data(), Widened(grad).data(),
                           applied.data(), pool_);
    ApplyByChannel<float>(split, {&a[0], &a[1], &a[2], &a[3]}, x.data(),
                          grad.data(), x.data(), pool_);
    EXPECT_TRUE(Near(x, applied, 1e-4));
  }
}

}  // namespace

}  // namespace paddle_ops::compute

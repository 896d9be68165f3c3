#include "paddle_ops/operators/compute/conv/conv2d_grad.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/compute/transpose2d.h"
#include "paddle_ops/platform/error.h"

namespace paddle_ops::compute {

namespace {

// The pixels that one product sums over.
constexpr int64_t kBlockPixels = 256;
// Taps are taken together until a product has about this many rows.
constexpr int64_t kFewestRows = 96;

bool IsDepthwise(const ConvShape& shape) {
  return shape.groups == shape.in_channels &&
         shape.groups == shape.out_channels;
}

void Run(const Conv2d& conv, const ConvShape& shape, const float* in,
         float* out, ThreadPool& pool) {
  AlignedArray<float> scratch(conv.ScratchFloats(shape, false, pool.size()));
  conv.Convolve(shape, in, false, {}, out, scratch.data(), pool);
}

// With no stride, the gradient is a convolution by the filter turned round.
void ConvolveByTurnedFilter(const ConvShape& shape, const float* filter,
                            const float* out_grad, float* in_grad,
                            ThreadPool& pool) {
  ConvShape turned = Reversed(shape);
  for (ConvAxis* axis : {&turned.height, &turned.width})
    axis->pad = axis->span() - 1 - axis->pad;
  const int64_t inputs = shape.in_channels / shape.groups;
  const int64_t outputs = shape.out_channels / shape.groups;
  const int64_t taps = shape.taps();
  if (taps == 1 && shape.groups == 1 && shape.in_pixels() == shape.out_pixels())
    return MatMul<float>({shape.batch * shape.in_pixels(), outputs, inputs},
                         out_grad, filter, in_grad, pool);
  AlignedArray<float> weights(shape.in_channels * outputs * taps);
  for (int64_t o = 0; o < shape.out_channels; ++o) {
    for (int64_t i = 0; i < inputs; ++i, filter += taps)
      std::reverse_copy(
          filter, filter + taps,
          &weights[((o / outputs * inputs + i) * outputs + o % outputs) *
                   taps]);
  }
  Run(*PackConv2d(turned, weights.data()), turned, out_grad, in_grad, pool);
}

// Copies what the output `pixels` read at the `taps` of one group, as
// [pixel, tap, channel].
void GatherWindows(const ConvShape& shape, const float* in, IndexRange pixels,
                   IndexRange taps, float* to) {
  const ConvAxis& y = shape.height;
  const ConvAxis& x = shape.width;
  const int64_t inputs = shape.in_channels / shape.groups;
  const int64_t step = taps.size() * inputs;
  for (int64_t first = pixels.begin; first < pixels.end;) {
    const int64_t out_row = first / x.out;
    const int64_t count = std::min(pixels.end, (out_row + 1) * x.out) - first;
    const float* image =
        in + out_row / y.out * shape.in_pixels() * shape.in_channels;
    for (int64_t tap = taps.begin; tap < taps.end; ++tap) {
      const int64_t row =
          out_row % y.out * y.stride - y.pad + tap / x.kernel * y.dilation;
      int64_t column =
          first % x.out * x.stride - x.pad + tap % x.kernel * x.dilation;
      float* cell = to + (tap - taps.begin) * inputs;
      for (int64_t i = 0; i < count; ++i, column += x.stride, cell += step) {
        if (row < 0 || row >= y.in || column < 0 || column >= x.in) {
          std::fill_n(cell, inputs, 0.0F);
        } else {
          std::copy_n(image + (row * x.in + column) * shape.in_channels, inputs,
                      cell);
        }
      }
    }
    first += count;
    to += count * step;
  }
}

// Adds the share of some output pixels to `sums`, which is
// [tap, in / groups, out].
void AddFilterGrad(const ConvShape& shape, const float* in,
                   const float* out_grad, IndexRange pixels, float* sums) {
  const int64_t inputs = shape.in_channels / shape.groups;
  const int64_t outputs = shape.out_channels / shape.groups;
  const int64_t together =
      std::clamp<int64_t>(kFewestRows / inputs, 1, shape.taps());
  const bool in_order = shape.taps() == 1 &&
                        shape.height.stride * shape.width.stride == 1 &&
                        shape.in_pixels() == shape.out_pixels();
  // An odd count of cache lines, so that the rows fall in different cache sets.
  constexpr int64_t kStride = kBlockPixels | 16;
  AlignedArray<float> windows(in_order ? 0 : kBlockPixels * together * inputs);
  AlignedArray<float> upright(kStride * together * inputs);
  const int64_t blocks = CeilDiv(pixels.size(), kBlockPixels);
  for (int64_t task = 0; task < blocks * shape.groups; ++task) {
    const int64_t group = task % shape.groups;
    const IndexRange part =
        EvenPart(pixels.size(), blocks, task / shape.groups);
    const IndexRange block{pixels.begin + part.begin, pixels.begin + part.end};
    const PackedMatrix grads(
        out_grad + block.begin * shape.out_channels + group * outputs,
        block.size(), outputs, shape.out_channels, 1);
    for (int64_t tap = 0; tap < shape.taps(); tap += together) {
      const IndexRange taps{tap, std::min(tap + together, shape.taps())};
      const int64_t rows = taps.size() * inputs;
      if (in_order) {
        Transpose2D(in + block.begin * shape.in_channels + group * inputs,
                    shape.in_channels, block.size(), rows, upright.data(),
                    kStride);
      } else {
        GatherWindows(shape, in + group * inputs, block, taps, windows.data());
        Transpose2D(windows.data(), rows, block.size(), rows, upright.data(),
                    kStride);
      }
      float* out = sums + tap * inputs * shape.out_channels + group * outputs;
      grads.Multiply({.data = upright.data(), .stride = kStride}, {0, rows},
                     {0, grads.panel_count()}, {.addend = out}, out,
                     shape.out_channels);
    }
  }
}

}  // namespace

ConvShape Reversed(ConvShape shape) {
  std::swap(shape.in_channels, shape.out_channels);
  for (ConvAxis* axis : {&shape.depth, &shape.height, &shape.width})
    std::swap(axis->in, axis->out);
  return shape;
}

void Conv2dInputGrad(const ConvShape& shape, const float* filter,
                     const float* out_grad, float* in_grad, ThreadPool& pool) {
  const auto turns = [](const ConvAxis& axis) {
    return axis.stride == 1 && axis.pad < axis.span();
  };
  if (turns(shape.height) && turns(shape.width))
    return ConvolveByTurnedFilter(shape, filter, out_grad, in_grad, pool);
  if (!IsDepthwise(shape))
    return Run(*PackTransposedConv2d(Reversed(shape), filter), Reversed(shape),
               out_grad, in_grad, pool);
  const int64_t channels = shape.in_channels;
  AlignedArray<float> by_tap(shape.taps() * channels);
  Transpose2D(filter, shape.taps(), channels, shape.taps(), by_tap.data(),
              channels);
  pool.ParallelFor(shape.batch, [&](int64_t image, int /*worker*/) {
    DepthwiseInputGrad(shape, by_tap.data(),
                       out_grad + image * shape.out_pixels() * channels,
                       in_grad + image * shape.in_pixels() * channels);
  });
}

void Conv2dFilterGrad(const ConvShape& shape, const float* in,
                      const float* out_grad, float* filter_grad,
                      ThreadPool& pool) {
  const int64_t inputs = shape.in_channels / shape.groups;
  const int64_t outputs = shape.out_channels;
  const int64_t weights = shape.taps() * inputs * outputs;
  const int64_t pixels = shape.batch * shape.out_pixels();
  const int64_t parts = std::min<int64_t>(
      pool.size(),
      IsDepthwise(shape) ? shape.batch : CeilDiv(pixels, kBlockPixels / 4));
  AlignedArray<float> sums(CheckedMul(parts, WholeCacheLines(weights)));
  pool.ParallelFor(parts, [&](int64_t part, int /*worker*/) {
    float* own = sums.data() + part * WholeCacheLines(weights);
    std::fill_n(own, weights, 0.0F);
    if (!IsDepthwise(shape))
      return AddFilterGrad(shape, in, out_grad, EvenPart(pixels, parts, part),
                           own);
    const IndexRange images = EvenPart(shape.batch, parts, part);
    for (int64_t i = images.begin; i < images.end; ++i)
      DepthwiseFilterGrad(shape, in + i * shape.in_pixels() * outputs,
                          out_grad + i * shape.out_pixels() * outputs, own);
  });
  for (int64_t part = 1; part < parts; ++part) {
    const float* other = sums.data() + part * WholeCacheLines(weights);
    for (int64_t i = 0; i < weights; ++i) sums[i] += other[i];
  }
  if (shape.taps() == 1)
    return TransposeBatched(sums.data(), 1, inputs, outputs, filter_grad, pool);
  for (int64_t i = 0; i < inputs; ++i)
    Transpose2D(sums.data() + i * outputs, inputs * outputs, shape.taps(),
                outputs, filter_grad + i * shape.taps(), inputs * shape.taps());
}

void SumOuterProducts(int64_t rows, const float* left, int64_t left_width,
                      const float* right, int64_t right_width, float* out,
                      ThreadPool& pool) {
  ConvShape shape{1, right_width, left_width, 1};
  shape.width.in = shape.width.out = rows;
  Conv2dFilterGrad(shape, right, left, out, pool);
}

void SumProducts(int64_t rows, int64_t width, const float* a, const float* b,
                 float* out) {
  ConvShape shape{1, width, width, width};
  shape.width.in = shape.width.out = rows;
  std::fill_n(out, width, 0.0F);
  DepthwiseFilterGrad(shape, a, b, out);
}

}  // namespace paddle_ops::compute

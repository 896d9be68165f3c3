// Vectors run along channels. A tile is several neighbouring outputs of one
// line, so that each input vector is loaded once for all the taps that use it.

#include <algorithm>
#include <cstdint>
#include <memory>

#include "paddle_ops/operators/compute/conv2d.h"
#include "paddle_ops/operators/compute/denormals.h"
#include "paddle_ops/operators/compute/transpose2d.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/depthwise_conv2d.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/activation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

constexpr int kPixels = 8;

struct Line {
  const ConvAxis& x;
  int64_t channels;
  // The first filter row that falls inside the image, and its input line.
  const float* in;
  const float* weights;  // [tap][channels in whole lines]
  int64_t filter_rows;
  int64_t in_row_step;
  const Epilogue& epilogue;  // The addend points at this line.
  float* out;
};

// kKernel 0 takes any kernel, stride and dilation. Without kEdge, the tile and
// all that it reads are inside the image, and its vector is whole.
template <int kKernel, int kStride, bool kEdge>
HWY_INLINE void Tile(const Line& line, int64_t first, int64_t channel) {
  const int64_t channels = line.channels;
  const int64_t tap_step = WholeLines(channels);
  const int64_t left = first * line.x.stride - line.x.pad;
  const auto width = static_cast<uint64_t>(line.x.in);
  const LeadingLanes lanes(kEdge ? HWY_MIN(channels - channel, kLanes)
                                 : kLanes);
  const Floats bias = line.epilogue.bias != nullptr
                          ? lanes.Load(line.epilogue.bias + channel)
                          : Zeros();
  Floats sums[kPixels];
  PADDLE_OPS_UNROLL
  for (auto& sum : sums) sum = bias;

  const float* weights = line.weights + channel;
  for (int64_t row = 0; row < line.filter_rows; ++row) {
    const float* in = line.in + row * line.in_row_step + channel;
    if constexpr (kKernel == 0) {
      for (int64_t k = 0; k < line.x.kernel; ++k, weights += tap_step) {
        const Floats weight = LoadAll(weights);
        int64_t column = left + k * line.x.dilation;
        PADDLE_OPS_UNROLL
        for (int p = 0; p < kPixels; ++p, column += line.x.stride) {
          if (!kEdge || static_cast<uint64_t>(column) < width)
            sums[p] =
                hn::MulAdd(lanes.Load(in + column * channels), weight, sums[p]);
        }
      }
    } else {
      Floats taps[kKernel];
      PADDLE_OPS_UNROLL
      for (int k = 0; k < kKernel; ++k, weights += tap_step)
        taps[k] = LoadAll(weights);
      int64_t at = left * channels;
      PADDLE_OPS_UNROLL
      for (int i = 0; i < (kPixels - 1) * kStride + kKernel;
           ++i, at += channels) {
        // Keeps the compiler from giving each offset a register, and spilling.
        asm("" : "+r"(at));
        if (kEdge && static_cast<uint64_t>(left + i) >= width) continue;
        const Floats value = lanes.Load(in + at);
        PADDLE_OPS_UNROLL
        for (int p = 0; p < kPixels; ++p) {
          if (const int k = i - p * kStride; k >= 0 && k < kKernel)
            sums[p] = hn::MulAdd(value, taps[k], sums[p]);
        }
      }
    }
  }

  const int64_t pixels = kEdge ? line.x.out - first : kPixels;
  if (line.epilogue.addend != nullptr) {
    PADDLE_OPS_UNROLL
    for (int p = 0; p < kPixels; ++p) {
      if (p < pixels)
        sums[p] =
            hn::Add(sums[p], lanes.Load(line.epilogue.addend +
                                        (first + p) * channels + channel));
    }
  }
  ActivatePiecewise(line.epilogue.activation, sums);
  float* out = line.out + first * channels + channel;
  PADDLE_OPS_UNROLL
  for (int p = 0; p < kPixels; ++p) {
    if (p < pixels) lanes.Store(sums[p], out + p * channels);
  }
}

template <int kKernel, int kStride>
HWY_NOINLINE void WalkLine(const Line& shared) {
  // A private copy, which the compiler knows that no store changes.
  const ConvAxis x = shared.x;
  const Epilogue epilogue = shared.epilogue;
  const Line line{x,
                  shared.channels,
                  shared.in,
                  shared.weights,
                  shared.filter_rows,
                  shared.in_row_step,
                  epilogue,
                  shared.out};
  for (int64_t first = 0; first < x.out; first += kPixels) {
    const int64_t left = first * x.stride - x.pad;
    const bool inside = left >= 0 && left + x.Reach(kPixels) <= x.in &&
                        first + kPixels <= x.out;
    int64_t channel = 0;
    for (; inside && channel + kLanes <= line.channels; channel += kLanes)
      Tile<kKernel, kStride, false>(line, first, channel);
    for (; channel < line.channels; channel += kLanes)
      Tile<kKernel, kStride, true>(line, first, channel);
  }
}

void DepthwiseLine(const ConvShape& shape, const float* image,
                   const float* weights, int64_t row, const Epilogue& epilogue,
                   float* out) {
  const ConvAxis& y = shape.height;
  const ConvAxis& x = shape.width;
  const int64_t top = row * y.stride - y.pad;
  const int64_t first = top < 0 ? CeilDiv(-top, y.dilation) : 0;
  const int64_t last =
      top < y.in ? HWY_MIN(y.kernel, CeilDiv(y.in - top, y.dilation)) : 0;
  const int64_t line_floats = x.in * shape.in_channels;
  const bool any = first < last;
  const Line line{
      x,
      shape.in_channels,
      any ? image + (top + first * y.dilation) * line_floats : image,
      any ? weights + first * x.kernel * WholeLines(shape.in_channels)
          : weights,
      last - first,
      y.dilation * line_floats,
      epilogue,
      out};
  auto walk = WalkLine<0, 0>;
  if (x.dilation == 1 && x.stride <= 2 && x.kernel == 3)
    walk = x.stride == 1 ? WalkLine<3, 1> : WalkLine<3, 2>;
  if (x.dilation == 1 && x.stride <= 2 && x.kernel == 5)
    walk = x.stride == 1 ? WalkLine<5, 1> : WalkLine<5, 2>;
  walk(line);
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(DepthwiseLine);

namespace {

class DepthwiseConv2d final : public Conv2d {
 public:
  DepthwiseConv2d(const ConvShape& shape, const float* filter)
      : weights_(shape.taps() * WholeLines(shape.in_channels)) {
    std::fill_n(weights_.data(), weights_.size(), 0.0F);
    Transpose2D(filter, shape.taps(), shape.in_channels, shape.taps(),
                weights_.data(), WholeLines(shape.in_channels));
  }

  int64_t ScratchSize(const ConvShape& shape, bool channels_first,
                      int /*threads*/) const override {
    return ChannelsLastScratch(shape, channels_first);
  }

  BandLimits Limits(const ConvShape& shape,
                    bool channels_first) const override {
    return {channels_first ? 0 : 1, 2 * shape.width.out};
  }

  void Run(const ConvShape& shape, const float* in, bool channels_first,
           const Epilogue& epilogue, float* out, float* scratch,
           ThreadPool& pool) const override {
    in = AsChannelsLast(shape, in, channels_first, scratch, pool);
    const int64_t line = shape.width.out * shape.out_channels;
    const bool in_registers = epilogue.activation.IsPiecewise();
    pool.ParallelRanges(
        shape.batch * shape.height.out, 1 + 40'000 / (line * shape.taps()),
        [&](int64_t begin, int64_t end) {
          const FlushDenormals flush;
          for (int64_t i = begin; i < end; ++i) {
            const Epilogue own{
                epilogue.bias,
                epilogue.addend != nullptr ? epilogue.addend + i * line
                                           : nullptr,
                in_registers ? epilogue.activation : Activation()};
            HWY_DYNAMIC_DISPATCH(DepthwiseLine)
            (shape,
             in + i / shape.height.out * shape.in_pixels() * shape.in_channels,
             weights_.data(), i % shape.height.out, own, out + i * line);
            if (!in_registers)
              Activate(epilogue.activation, out + i * line, out + i * line,
                       line);
          }
        });
  }

 private:
  AlignedArray<float> weights_;
};

}  // namespace

std::unique_ptr<Conv2d> PackDepthwiseConv2d(const ConvShape& shape,
                                            const float* filter) {
  return std::make_unique<DepthwiseConv2d>(shape, filter);
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE

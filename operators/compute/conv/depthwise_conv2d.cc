// Vectors run along channels. A tile is several neighbouring outputs of one
// row, so that each input vector is loaded once for all the taps that use it.
// It moves down a strip of rows, whose inputs overlap in the first cache.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/compute/denormals.h"
#include "paddle_ops/platform/stop_signal.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE \
  "paddle_ops/operators/compute/conv/depthwise_conv2d.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/elementwise/activation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

constexpr int64_t kStripRows = 4;
constexpr bool kMasksAreFree = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;

// What the rows of a strip share.
struct Layer {
  ConvAxis x;
  int64_t channels;
  int64_t in_row_step;
  const float* bias;
  const float* scales;  // For levels only.
  Activation activation;
};

template <class In>
struct OutputRow {
  // The first filter row that falls inside the image, and its input row.
  const In* in;
  const float* weights;  // [tap][channels in whole cache lines]
  int64_t filter_rows;
  const float* addend;
  float* out;
};

// kKernel 0 takes any kernel, stride and dilation. Without kEdge, the tile and
// all that it reads are inside the image. Without kPart, its vector is whole.
template <int kKernel, int kStride, int kPixels, bool kEdge, bool kPart,
          class In>
HWY_INLINE void Tile(const Layer& layer, const OutputRow<In>& out_row,
                     int64_t first, int64_t channel) {
  constexpr bool kHasLevels = std::is_same_v<In, int8_t>;
  const int64_t channels = layer.channels;
  const int64_t tap_step = WholeCacheLines(channels);
  const int64_t left = first * layer.x.stride - layer.x.pad;
  const auto width = static_cast<uint64_t>(layer.x.in);
  const LeadingLanes lanes(kPart ? HWY_MIN(channels - channel, kLanes)
                                 : kLanes);
  const Floats bias =
      layer.bias != nullptr ? lanes.Load(layer.bias + channel) : Zeros();
  Floats sums[kPixels];
  PADDLE_OPS_UNROLL
  for (auto& sum : sums) sum = kHasLevels ? Zeros() : bias;

  const float* weights = out_row.weights + channel;
  for (int64_t row = 0; row < out_row.filter_rows; ++row) {
    const In* in = out_row.in + row * layer.in_row_step + channel;
    if constexpr (kKernel == 0) {
      for (int64_t k = 0; k < layer.x.kernel; ++k, weights += tap_step) {
        const Floats weight = LoadAll(weights);
        int64_t column = left + k * layer.x.dilation;
        PADDLE_OPS_UNROLL
        for (int p = 0; p < kPixels; ++p, column += layer.x.stride) {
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
#if PADDLE_OPS_ASM_TARGET
        // Keeps the compiler from giving each offset a register, and spilling.
        asm("" : "+r"(at));
#endif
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

  if constexpr (kHasLevels) {
    const Floats scale =
        layer.scales != nullptr ? lanes.Load(layer.scales + channel) : Splat(1);
    PADDLE_OPS_UNROLL
    for (auto& sum : sums) sum = hn::MulAdd(sum, scale, bias);
  }
  const int64_t pixels = kEdge ? layer.x.out - first : kPixels;
  if (out_row.addend != nullptr) {
    PADDLE_OPS_UNROLL
    for (int p = 0; p < kPixels; ++p) {
      if (p < pixels)
        sums[p] = hn::Add(
            sums[p],
            lanes.Load(out_row.addend + (first + p) * channels + channel));
    }
  }
  ActivatePiecewise(layer.activation, sums);
  float* out = out_row.out + first * channels + channel;
  PADDLE_OPS_UNROLL
  for (int p = 0; p < kPixels; ++p) {
    if (p < pixels) lanes.Store(sums[p], out + p * channels);
  }
}

// Visits the vectors of channels [begin, end) in each row in turn. It is one
// loop, since the compiler would set up an inner one at great length.
template <class Row, class Visit>
HWY_INLINE void ForEachVector(std::span<const Row> rows, int64_t begin,
                              int64_t end, const Visit& visit) {
  if (begin >= end) return;
  int64_t channel = begin;
  for (const Row* row = rows.data(); row != rows.data() + rows.size();) {
    visit(*row, channel);
    channel += kLanes;
    if (channel < end) continue;
    channel = begin;
    ++row;
  }
}

template <class In, int kKernel, int kStride, int kPixels = 8>
HWY_NOINLINE void WalkStrip(const Layer& shared,
                            std::span<const OutputRow<In>> out_rows) {
  // A block of channels goes down the strip. It is whole cache lines, and it is
  // narrower for a larger kernel, whose weights and inputs must stay cached.
  constexpr int64_t kBlockChannels = kKernel == 3 ? 128 : 16;
  // A private copy, which the compiler knows that no store changes.
  const Layer layer = shared;
  const ConvAxis& x = layer.x;
  for (int64_t first = 0; first < x.out; first += kPixels) {
    const int64_t left = first * x.stride - x.pad;
    const bool inside = left >= 0 && left + x.Reach(kPixels) <= x.in &&
                        first + kPixels <= x.out;
    for (int64_t begin = 0; begin < layer.channels; begin += kBlockChannels) {
      const int64_t end = HWY_MIN(begin + kBlockChannels, layer.channels);
      const int64_t whole = end / kLanes * kLanes;
      if (inside) {
        ForEachVector(out_rows, begin, whole,
                      [&](const OutputRow<In>& row, int64_t channel) HWY_ATTR {
                        Tile<kKernel, kStride, kPixels, false, false>(
                            layer, row, first, channel);
                      });
      } else if (!kMasksAreFree) {
        ForEachVector(out_rows, begin, whole,
                      [&](const OutputRow<In>& row, int64_t channel) HWY_ATTR {
                        Tile<kKernel, kStride, kPixels, true, false>(
                            layer, row, first, channel);
                      });
      }
      ForEachVector(out_rows, inside || !kMasksAreFree ? whole : begin, end,
                    [&](const OutputRow<In>& row, int64_t channel) HWY_ATTR {
                      Tile<kKernel, kStride, kPixels, true, true>(
                          layer, row, first, channel);
                    });
    }
  }
}

// Output rows are counted through the whole batch.
template <class In>
OutputRow<In> OutputRowAt(const ConvShape& shape, const In* in,
                          const float* weights, const float* addend, float* out,
                          int64_t index) {
  const ConvAxis& y = shape.height;
  const int64_t channels = shape.in_channels;
  const int64_t top = index % y.out * y.stride - y.pad;
  const int64_t first = top < 0 ? CeilDiv(-top, y.dilation) : 0;
  const int64_t last =
      top < y.in ? HWY_MIN(y.kernel, CeilDiv(y.in - top, y.dilation)) : 0;
  if (first < last) {
    in += (index / y.out * y.in + top + first * y.dilation) * shape.width.in *
          channels;
    weights += first * shape.width.kernel * WholeCacheLines(channels);
  }
  const int64_t at = index * shape.width.out * channels;
  return {in, weights, last - first, addend != nullptr ? addend + at : nullptr,
          out + at};
}

template <class In>
void DepthwiseRows(const ConvShape& shape, const In* in, const float* weights,
                   const Epilogue& epilogue, float* out, IndexRange range) {
  const ConvAxis& x = shape.width;
  const bool in_registers = epilogue.activation.IsPiecewise();
  const Layer layer{x,
                    shape.in_channels,
                    shape.height.dilation * x.in * shape.in_channels,
                    epilogue.bias,
                    epilogue.scales,
                    in_registers ? epilogue.activation : Activation()};
  auto walk = WalkStrip<In, 0, 0>;
  // Copies for levels on the oldest CPUs would not be worth their size.
  if constexpr (std::is_same_v<In, float> || kLanes > 4 ||
                kVectorRegisters > 16) {
    if (x.dilation == 1 && x.stride <= 2 && x.kernel == 3)
      walk = x.stride == 1 ? WalkStrip<In, 3, 1> : WalkStrip<In, 3, 2>;
    if (x.dilation == 1 && x.stride <= 2 && x.kernel == 5) {
      // Large kernels come with narrow images, where a ragged tile costs much.
      if (RoundUp(x.out, 10) < RoundUp(x.out, 8)) {
        walk =
            x.stride == 1 ? WalkStrip<In, 5, 1, 10> : WalkStrip<In, 5, 2, 10>;
      } else {
        walk = x.stride == 1 ? WalkStrip<In, 5, 1> : WalkStrip<In, 5, 2>;
      }
    }
  }
  OutputRow<In> out_rows[kStripRows];
  for (int64_t top = range.begin; top < range.end; top += kStripRows) {
    ThrowIfStopping();
    const int64_t count = HWY_MIN(kStripRows, range.end - top);
    for (int64_t i = 0; i < count; ++i)
      out_rows[i] =
          OutputRowAt(shape, in, weights, epilogue.addend, out, top + i);
    walk(layer, std::span(out_rows, count));
    if (!in_registers)
      Activate(epilogue.activation, out_rows[0].out, out_rows[0].out,
               count * x.out * layer.channels);
  }
}

void FloatRows(const ConvShape& shape, const float* in, const float* weights,
               const Epilogue& epilogue, float* out, IndexRange range) {
  DepthwiseRows(shape, in, weights, epilogue, out, range);
}
void LevelRows(const ConvShape& shape, const int8_t* in, const float* weights,
               const Epilogue& epilogue, float* out, IndexRange range) {
  DepthwiseRows(shape, in, weights, epilogue, out, range);
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(FloatRows);
HWY_EXPORT(LevelRows);

namespace {

template <class In>
class DepthwiseFilter {
 public:
  DepthwiseFilter(const ConvShape& shape, const In* filter)
      : weights_(shape.taps() * WholeCacheLines(shape.in_channels)) {
    std::fill_n(weights_.data(), weights_.size(), 0.0F);
    for (int64_t channel = 0; channel < shape.in_channels; ++channel) {
      for (int64_t tap = 0; tap < shape.taps(); ++tap)
        weights_[tap * WholeCacheLines(shape.in_channels) + channel] =
            *filter++;
    }
  }

  static BandLimits Limits(const ConvShape& shape, bool channels_first) {
    return {channels_first ? 0 : 1, 2 * shape.width.out};
  }

  void Run(const ConvShape& shape, const In* in, const Epilogue& epilogue,
           float* out, ThreadPool& pool) const {
    const int64_t row_floats = shape.width.out * shape.out_channels;
    pool.ParallelRanges(
        shape.batch * shape.height.out,
        1 + 40'000 / (row_floats * shape.taps()),
        [&](int64_t begin, int64_t end) {
          const FlushDenormals flush;
          if constexpr (std::is_same_v<In, float>) {
            HWY_DYNAMIC_DISPATCH(FloatRows)
            (shape, in, weights_.data(), epilogue, out, {begin, end});
          } else {
            HWY_DYNAMIC_DISPATCH(LevelRows)
            (shape, in, weights_.data(), epilogue, out, {begin, end});
          }
        });
  }

 private:
  AlignedArray<float> weights_;
};

class DepthwiseConv2d final : public Conv2d {
 public:
  DepthwiseConv2d(const ConvShape& shape, const float* filter)
      : filter_(shape, filter) {}

  int64_t ScratchFloats(const ConvShape& shape, bool channels_first,
                        int /*threads*/) const override {
    return ChannelsLastScratch(shape, channels_first);
  }
  BandLimits Limits(const ConvShape& shape,
                    bool channels_first) const override {
    return DepthwiseFilter<float>::Limits(shape, channels_first);
  }
  void Convolve(const ConvShape& shape, const float* in, bool channels_first,
                const Epilogue& epilogue, float* out, float* scratch,
                ThreadPool& pool) const override {
    filter_.Run(shape, AsChannelsLast(shape, in, channels_first, scratch, pool),
                epilogue, out, pool);
  }

 private:
  DepthwiseFilter<float> filter_;
};

// Levels are widened as they are loaded. Their sums are too short to gain by
// integer instructions, and are exact as floats.
class Int8DepthwiseConv2d final : public PackedConv2d<int8_t, float> {
 public:
  Int8DepthwiseConv2d(const ConvShape& shape, const int8_t* filter)
      : filter_(shape, filter) {}

  size_t ScratchBytes(const ConvShape& /*shape*/, bool /*channels_first*/,
                      int /*threads*/) const override {
    return 0;
  }
  BandLimits Limits(const ConvShape& shape,
                    bool channels_first) const override {
    return DepthwiseFilter<int8_t>::Limits(shape, channels_first);
  }
  void Run(const ConvShape& shape, const int8_t* in, bool channels_first,
           const Epilogue& epilogue, float* out, std::byte* /*scratch*/,
           ThreadPool& pool) const override {
    Require(!channels_first, "an int8 image must be channels-last");
    filter_.Run(shape, in, epilogue, out, pool);
  }

 private:
  DepthwiseFilter<int8_t> filter_;
};

}  // namespace

std::unique_ptr<Conv2d> PackDepthwiseConv2d(const ConvShape& shape,
                                            const float* filter) {
  return std::make_unique<DepthwiseConv2d>(shape, filter);
}

std::unique_ptr<PackedConv2d<int8_t, float>> PackDepthwiseConv2d(
    const ConvShape& shape, const int8_t* filter) {
  return std::make_unique<Int8DepthwiseConv2d>(shape, filter);
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE

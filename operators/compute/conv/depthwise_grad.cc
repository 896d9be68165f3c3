#include <hwy/cache_control.h>

#include <algorithm>
#include <cstdint>

#include "paddle_ops/operators/compute/conv/conv2d_grad.h"
#include "paddle_ops/operators/compute/denormals.h"
#include "paddle_ops/operators/compute/integer_math.h"
#include "paddle_ops/platform/stop_signal.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/conv/depthwise_grad.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

// Neighbouring vectors of channels, and the filter's rows, find a block of this
// many pixels in the first cache.
constexpr int64_t kBlockPixels = 24;

// It pairs `count` neighbouring output pixels with input pixels that are `step`
// floats apart.
void SpreadRow(int64_t channels, int64_t count, int64_t step,
               const float* weights, const float* out_grad, float* in_grad) {
  for (int64_t i = 0; i < count; ++i, out_grad += channels, in_grad += step) {
    for (int64_t k = 0; k < channels; k += kLanes) {
      const LeadingLanes lanes = LanesFor(channels - k);
      lanes.Store(hn::MulAdd(lanes.Load(weights + k), lanes.Load(out_grad + k),
                             lanes.Load(in_grad + k)),
                  in_grad + k);
    }
  }
}

// Adds the products of some `pixels` of an output row to the sums of kTaps
// neighbouring taps, the first of which reads `left` for pixel 0. The pointers
// are at one vector of channels, in the rows' first pixels.
template <int kTaps>
HWY_NOINLINE void CorrelateTaps(const ConvAxis& x, int64_t channels,
                                int64_t count, IndexRange pixels, int64_t left,
                                const float* in, const float* out_grad,
                                float* sums) {
  const LeadingLanes lanes = LanesFor(count);
  const auto width = static_cast<uint64_t>(x.in);
  const int64_t stride = x.stride;
  const int64_t dilation = x.dilation;
  Floats own[kTaps];
  PADDLE_OPS_UNROLL
  for (auto& sum : own) sum = Zeros();
  for (int64_t i = pixels.begin; i < pixels.end; ++i) {
    const Floats grad = lanes.Load(out_grad + i * channels);
    // The CPU does not foresee a walk across the channels' vectors.
    hwy::Prefetch(out_grad + (i + kBlockPixels) * channels);
    hwy::Prefetch(in + (i + kBlockPixels) * stride * channels);
    PADDLE_OPS_UNROLL
    for (int k = 0; k < kTaps; ++k) {
      const int64_t column = left + i * stride + k * dilation;
      if (HWY_LIKELY(static_cast<uint64_t>(column) < width))
        own[k] = hn::MulAdd(lanes.Load(in + column * channels), grad, own[k]);
    }
  }
  PADDLE_OPS_UNROLL
  for (int k = 0; k < kTaps; ++k)
    lanes.Store(hn::Add(own[k], lanes.Load(sums + k * channels)),
                sums + k * channels);
}

void CorrelateRow(const ConvShape& shape, int64_t out_row, const float* in,
                  const float* out_grad, float* sums) {
  const ConvAxis& y = shape.height;
  const ConvAxis& x = shape.width;
  const int64_t channels = shape.in_channels;
  for (int64_t first = 0; first < x.out; first += kBlockPixels) {
    const IndexRange pixels{first, HWY_MIN(first + kBlockPixels, x.out)};
    for (int64_t k = 0; k < channels; k += kLanes) {
      for (int64_t ky = 0; ky < y.kernel; ++ky) {
        const int64_t row = out_row * y.stride - y.pad + ky * y.dilation;
        if (row < 0 || row >= y.in) continue;
        for (int64_t kx = 0, taps = 0; kx < x.kernel; kx += taps) {
          taps = x.kernel - kx >= 5 ? 5 : x.kernel - kx >= 3 ? 3 : 1;
          (taps == 5 ? CorrelateTaps<5>
           : taps == 3
               ? CorrelateTaps<3>
               : CorrelateTaps<1>)(x, channels, channels - k, pixels,
                                   kx * x.dilation - x.pad,
                                   in + row * x.in * channels + k,
                                   out_grad + out_row * x.out * channels + k,
                                   sums + (ky * x.kernel + kx) * channels + k);
        }
      }
    }
  }
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(SpreadRow);
HWY_EXPORT(CorrelateRow);

void DepthwiseInputGrad(const ConvShape& shape, const float* filter,
                        const float* out_grad, float* in_grad) {
  StopPoller poller;
  const FlushDenormals flush;
  const ConvAxis& y = shape.height;
  const ConvAxis& x = shape.width;
  const int64_t channels = shape.in_channels;
  std::fill_n(in_grad, shape.in_pixels() * channels, 0.0F);
  for (int64_t out_row = 0; out_row < y.out; ++out_row) {
    for (int64_t kx = 0; kx < x.kernel; ++kx) {
      // The part of the output row whose tap falls inside the input.
      const int64_t left = kx * x.dilation - x.pad;
      const int64_t first = left < 0 ? CeilDiv(-left, x.stride) : 0;
      const int64_t last =
          left < x.in ? std::min(x.out, CeilDiv(x.in - left, x.stride)) : 0;
      for (int64_t ky = 0; ky < y.kernel && first < last; ++ky) {
        const int64_t row = out_row * y.stride - y.pad + ky * y.dilation;
        if (row < 0 || row >= y.in) continue;
        poller.Count((last - first) * channels);
        HWY_DYNAMIC_DISPATCH(SpreadRow)
        (channels, last - first, x.stride * channels,
         filter + (ky * x.kernel + kx) * channels,
         out_grad + (out_row * x.out + first) * channels,
         in_grad + (row * x.in + left + first * x.stride) * channels);
      }
    }
  }
}

void DepthwiseFilterGrad(const ConvShape& shape, const float* in,
                         const float* out_grad, float* filter_grad) {
  const FlushDenormals flush;
  for (int64_t out_row = 0; out_row < shape.height.out; ++out_row) {
    ThrowIfStopping();
    HWY_DYNAMIC_DISPATCH(CorrelateRow)
    (shape, out_row, in, out_grad, filter_grad);
  }
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE

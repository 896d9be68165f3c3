// Convolutions on a device, with their epilogues.

#ifndef PADDLE_OPS_OPERATORS_CUDA_CONVOLUTION_H_
#define PADDLE_OPS_OPERATORS_CUDA_CONVOLUTION_H_

#include <cstdint>

#include "paddle_ops/operators/cuda/epilogue.h"
#include "paddle_ops/operators/cuda/library_step.h"
#include "paddle_ops/operators/cuda/moves.h"
#include "paddle_ops/operators/cuda/voxel.h"

namespace paddle_ops::cuda {

// One thread sums each result, and applies the epilogue. It serves depthwise
// convolutions, which then take one pass over memory, and those that cuDNN does
// not. The filter is as Paddle stores it.
struct ConvolutionBody {
  // The input that `tap` joins to `out`, or a negative number.
  PADDLE_OPS_ON_DEVICE int64_t Source(const compute::ConvAxis& axis,
                                      int64_t out, int64_t tap) const {
    const int64_t shift = tap * axis.dilation - axis.pad;
    if (transposed && (out - shift) % axis.stride != 0) return -1;
    const int64_t in =
        transposed ? (out - shift) / axis.stride : out * axis.stride + shift;
    return in < axis.in ? in : -1;
  }

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const Voxel voxel(i, channels_last ? out_channels : 1, axes);
    const int64_t image =
        channels_last ? voxel.image : voxel.image / out_channels;
    const int64_t channel =
        channels_last ? voxel.channel : voxel.image % out_channels;
    const int64_t inputs = in_channels / groups;
    const int64_t outputs = out_channels / groups;
    const int64_t first = channel / outputs * inputs;
    const int64_t pixels = axes[0].in * axes[1].in * axes[2].in;
    const int64_t taps = axes[0].kernel * axes[1].kernel * axes[2].kernel;
    // These go through the group's channels, at one pixel and at one tap.
    const int64_t in_step = channels_last ? 1 : pixels;
    const int64_t filter_step = transposed ? outputs * taps : taps;
    const FloatReader group =
        in + (image * in_channels * pixels + first * in_step);
    const FloatReader weights =
        filter +
        (transposed ? first * outputs + channel % outputs : channel * inputs) *
            taps;
    float sum = 0;
    for (int64_t kz = 0; kz < axes[0].kernel; ++kz) {
      const int64_t z = Source(axes[0], voxel.at[0], kz);
      for (int64_t ky = 0; ky < axes[1].kernel && z >= 0; ++ky) {
        const int64_t y = Source(axes[1], voxel.at[1], ky);
        for (int64_t kx = 0; kx < axes[2].kernel && y >= 0; ++kx) {
          const int64_t x = Source(axes[2], voxel.at[2], kx);
          const int64_t at = ((z * axes[1].in + y) * axes[2].in + x) *
                             (channels_last ? in_channels : 1);
          const int64_t tap = (kz * axes[1].kernel + ky) * axes[2].kernel + kx;
          for (int64_t k = 0; k < inputs && x >= 0; ++k)
            sum += group[at + k * in_step] * weights[tap + k * filter_step];
        }
      }
    }
    out.Set(i, epilogue(sum, i));
  }

  compute::ConvAxis axes[3];
  int64_t in_channels;
  int64_t out_channels;
  int64_t groups;
  bool transposed;
  bool channels_last;
  FloatReader in;
  FloatReader filter;
  Epilogue epilogue;
  FloatWriter out;
};

// It copies images into ones that hold their padding. Each `out` is a padded
// extent.
struct PaddingBody {
  compute::ConvAxis axes[3];
  int64_t channels;
  FloatReader in;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const Voxel voxel(i, channels, axes);
    int64_t pixel = voxel.image;
    for (int d = 0; d < 3; ++d) {
      const int64_t at = voxel.at[d] - axes[d].pad;
      if (at < 0 || at >= axes[d].in) return out.Set(i, 0);
      pixel = pixel * axes[d].in + at;
    }
    out.Set(i, in[pixel * channels + voxel.channel]);
  }
};

// A convolution of one shape, as a part of a kernel's plan. It takes any
// padding, and an empty batch. Not thread-safe.
class Convolution {
 public:
  Convolution(const ConvSpec& spec, bool has_constant_filter)
      : spec_(spec), has_constant_filter_(has_constant_filter) {
    const compute::ConvShape& s = spec.shape;
    if ((s.groups > 1 && s.groups == s.in_channels) ||
        (spec.transposed && !IsSymmetric()))
      library_.Refuse();
  }

  void Run(const KernelContext& c, FloatReader in, FloatReader filter,
           FloatWriter out, const Epilogue& epilogue = {}) const {
    const compute::ConvShape& s = spec_.shape;
    const int64_t count = s.batch * s.out_channels * s.out_pixels();
    if (count == 0 || (!library_.is_refused() &&
                       RunInLibrary(c, in, filter, out, epilogue, count)))
      return;
    LaunchEach(c.device(), count,
               ConvolutionBody{{s.depth, s.height, s.width},
                               s.in_channels,
                               s.out_channels,
                               s.groups,
                               spec_.transposed,
                               spec_.channels_last,
                               in,
                               filter,
                               epilogue,
                               out});
  }

 private:
  // Whether the extents are those that `pad` on both sides would give.
  bool IsSymmetric() const {
    for (const compute::ConvAxis& a :
         {spec_.shape.depth, spec_.shape.height, spec_.shape.width}) {
      const int64_t room =
          (spec_.transposed ? a.out : a.in) + 2 * a.pad - a.span();
      if (a.pad < 0 || room < 0 ||
          room / a.stride + 1 != (spec_.transposed ? a.in : a.out))
        return false;
    }
    return true;
  }

  // Returns the filter with its second dim last.
  const void* ChannelsLastFilter(const KernelContext& c,
                                 FloatReader filter) const {
    if (has_constant_filter_ && reordered_.has_value())
      return reordered_.raw_data();
    const compute::ConvShape& s = spec_.shape;
    const int64_t rows = spec_.transposed ? s.in_channels : s.out_channels;
    const int64_t channels =
        (spec_.transposed ? s.out_channels : s.in_channels) / s.groups;
    const Shape dims{rows, s.taps(), channels};
    reordered_.Allocate({spec_.dtype, dims}, GpuStream::Of(c.device()));
    LaunchCopy(
        c,
        {dims, compute::DenseStrides(dims), {channels * s.taps(), 1, s.taps()}},
        reordered_.mutable_raw_data(), filter.data, SizeOf(spec_.dtype));
    return reordered_.raw_data();
  }

  bool RunInLibrary(const KernelContext& c, FloatReader in, FloatReader filter,
                    FloatWriter out, const Epilogue& epilogue,
                    int64_t count) const {
    const void* weights =
        spec_.channels_last ? ChannelsLastFilter(c, filter) : filter.data;
    if (IsSymmetric())
      return library_.Run(c, spec_, in.data, weights, epilogue, out, count);
    ConvSpec padded = spec_;
    compute::ConvShape& s = padded.shape;
    PaddingBody body{{}, spec_.channels_last ? s.in_channels : 1, in};
    int d = 0;
    for (compute::ConvAxis* axis : {&s.depth, &s.height, &s.width}) {
      body.axes[d] = *axis;
      axis->in = body.axes[d++].out = axis->Reach(axis->out);
      axis->pad = 0;
    }
    const int64_t elements = CheckedMul(s.batch * s.in_channels, s.in_pixels());
    const Scratch copy(c, elements, SizeOf(spec_.dtype));
    body.out = {copy.data(), spec_.dtype};
    LaunchEach(c.device(), elements, body);
    return library_.Run(c, padded, copy.data(), weights, epilogue, out, count);
  }

  ConvSpec spec_;
  bool has_constant_filter_;
  mutable Tensor reordered_;
  mutable LibraryStep library_;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_CONVOLUTION_H_

// Tuned convolution. Results are always channels-last.

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_CONV_CONV2D_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_CONV_CONV2D_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "paddle_ops/operators/compute/conv/conv_shape.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/platform/error.h"

namespace paddle_ops::compute {

// How an algorithm runs on a band of rows, as an image of its own.
struct BandLimits {
  // Bands that begin at multiples of this give the bits of the whole; 0 if none
  // does.
  int64_t step = 0;
  // With fewer outputs it is slow.
  int64_t least_pixels = 0;
};

// Packed filters, and the algorithm that uses them on an input of `In` for a
// result of `Out`. Immutable, so threads may share one. It serves any batch,
// height and width.
template <class In, class Out>
class PackedConv2d {
 public:
  virtual ~PackedConv2d() = default;

  // What Run needs on a pool of this size.
  virtual size_t ScratchBytes(const ConvShape& shape, bool channels_first,
                              int threads) const = 0;
  // For a band of channels-first input, all of the input is given, and the
  // padding may be negative.
  virtual BandLimits Limits(const ConvShape& /*shape*/,
                            bool /*channels_first*/) const {
    return {};
  }
  // Whether `out` may be the epilogue's addend.
  virtual bool adds_in_place() const { return true; }
  // `channels_first` describes `in`. No extent is zero, and `out` overlaps
  // nothing else.
  virtual void Run(const ConvShape& shape, const In* in, bool channels_first,
                   const EpilogueFor<Out>& epilogue, Out* out,
                   std::byte* scratch, ThreadPool& pool) const = 0;
};

// The base of the float32 algorithms, whose scratch is floats.
class Conv2d : public PackedConv2d<float, float> {
 public:
  size_t ScratchBytes(const ConvShape& shape, bool channels_first,
                      int threads) const final {
    return CheckedMul(ScratchFloats(shape, channels_first, threads),
                      sizeof(float));
  }
  void Run(const ConvShape& shape, const float* in, bool channels_first,
           const Epilogue& epilogue, float* out, std::byte* scratch,
           ThreadPool& pool) const final {
    Convolve(shape, in, channels_first, epilogue, out,
             reinterpret_cast<float*>(scratch), pool);
  }

  virtual int64_t ScratchFloats(const ConvShape& shape, bool channels_first,
                                int threads) const = 0;
  virtual void Convolve(const ConvShape& shape, const float* in,
                        bool channels_first, const Epilogue& epilogue,
                        float* out, float* scratch, ThreadPool& pool) const = 0;
};

// Of `shape`, these use only the channels, groups, kernel, strides and
// dilations. `filter` is [out, in / groups, height, width].
std::unique_ptr<Conv2d> PackConv2d(const ConvShape& shape, const float* filter);
// The same for a filter that will serve many runs. It may take longer to pack,
// and keep up to four times the memory.
std::unique_ptr<Conv2d> PackFastestConv2d(const ConvShape& shape,
                                          const float* filter);
// The tile that it gives Winograd's method, or 0 if it takes another.
int FastestWinogradTile(const ConvShape& shape);
// `filter` is [in, out / groups, height, width].
std::unique_ptr<Conv2d> PackTransposedConv2d(const ConvShape& shape,
                                             const float* filter);

// For one group. Levels have a depth of at most
// kMostInt8Depth.
template <class In>
std::unique_ptr<PackedConv2d<In, float>> PackNarrowConv2d(
    const ConvShape& shape, const In* filter, const NarrowKernels<In>& kernels);

// The algorithms that those choose from.
std::unique_ptr<Conv2d> PackDirectConv2d(const ConvShape& shape,
                                         const float* filter);
// For 3x3 filters with one group, no stride and no dilation. `tile` is 2 or 4.
std::unique_ptr<Conv2d> PackWinogradConv2d(const ConvShape& shape,
                                           const float* filter, int tile);
// For one input and one output channel in each group.
std::unique_ptr<Conv2d> PackDepthwiseConv2d(const ConvShape& shape,
                                            const float* filter);
// The same for channels-last levels. Up to kMostInt8Taps, the sums are exact.
inline constexpr int64_t kMostInt8Taps = 1024;
std::unique_ptr<PackedConv2d<int8_t, float>> PackDepthwiseConv2d(
    const ConvShape& shape, const int8_t* filter);

// For algorithms that read only channels-last input: the scratch that they need
// to convert it, and the conversion, which advances `scratch` past the copy.
PADDLE_OPS_API int64_t ChannelsLastScratch(const ConvShape& shape,
                                           bool channels_first);
PADDLE_OPS_API const float* AsChannelsLast(const ConvShape& shape,
                                           const float* in, bool channels_first,
                                           float*& scratch, ThreadPool& pool);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_CONV_CONV2D_H_

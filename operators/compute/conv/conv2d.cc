#include "paddle_ops/operators/compute/conv/conv2d.h"

#include <cstdint>
#include <memory>
#include <utility>

#include "paddle_ops/operators/compute/transpose2d.h"

namespace paddle_ops::compute {

std::unique_ptr<Conv2d> PackConv2d(const ConvShape& shape,
                                   const float* filter) {
  if (shape.IsDepthwise()) return PackDepthwiseConv2d(shape, filter);
  return PackDirectConv2d(shape, filter);
}

int FastestWinogradTile(const ConvShape& shape) {
  const auto is_plain_three = [](const ConvAxis& axis) {
    return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  // With few channels the transforms cost more than they save. Filters with
  // many come with small images, where reading them is the main cost, and they
  // grow 4 times for tiles of 4 and 1.8 times for tiles of 2.
  const int64_t pairs = shape.in_channels * shape.out_channels;
  if (shape.groups > 1 || !is_plain_three(shape.height) ||
      !is_plain_three(shape.width) || shape.in_channels < 16 ||
      shape.out_channels < 8 || pairs > 512 * 256)
    return 0;
  return pairs <= 256 * 128 ? 4 : 2;
}

std::unique_ptr<Conv2d> PackFastestConv2d(const ConvShape& shape,
                                          const float* filter) {
  const int tile = FastestWinogradTile(shape);
  return tile > 0 ? PackWinogradConv2d(shape, filter, tile)
                  : PackConv2d(shape, filter);
}

int64_t ChannelsLastScratch(const ConvShape& shape, bool channels_first) {
  return channels_first ? WholeCacheLines(shape.batch * shape.in_pixels() *
                                          shape.in_channels)
                        : 0;
}

const float* AsChannelsLast(const ConvShape& shape, const float* in,
                            bool channels_first, float*& scratch,
                            ThreadPool& pool) {
  if (!channels_first) return in;
  TransposeBatched(in, shape.batch, shape.in_channels, shape.in_pixels(),
                   scratch, pool);
  return std::exchange(scratch, scratch + ChannelsLastScratch(shape, true));
}

}  // namespace paddle_ops::compute

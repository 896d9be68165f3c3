#include "paddle_ops/operators/compute/conv2d.h"

#include <cstdint>
#include <memory>
#include <utility>

#include "paddle_ops/operators/compute/transpose2d.h"

namespace paddle_ops::compute {

std::unique_ptr<Conv2d> PackConv2d(const ConvShape& shape,
                                   const float* filter) {
  if (shape.groups == shape.in_channels && shape.groups == shape.out_channels)
    return PackDepthwiseConv2d(shape, filter);
  return PackDirectConv2d(shape, filter);
}

int64_t ChannelsLastScratch(const ConvShape& shape, bool channels_first) {
  return channels_first
             ? WholeLines(shape.batch * shape.in_pixels() * shape.in_channels)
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

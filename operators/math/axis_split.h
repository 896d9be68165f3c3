#ifndef PADDLE_OPS_OPERATORS_MATH_AXIS_SPLIT_H_
#define PADDLE_OPS_OPERATORS_MATH_AXIS_SPLIT_H_

#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/core/shape.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/platform/stop_signal.h"

namespace paddle_ops {

// `shape` as [outer, extent, inner] around `axis`. Rank 0 counts as [1].
inline compute::AxisSplit SplitAtAxis(const Shape& shape, int64_t axis) {
  const int along = NormalizeAxis(axis, std::max(shape.rank(), 1));
  if (shape.rank() == 0) return {};
  return {shape.Product(0, along), shape[along],
          shape.Product(along + 1, shape.rank())};
}

// The shape of one result for each run along the axis. A vector gives [1]
// unless `scalar`, as releases differ on that.
inline Shape ReducedAlong(Shape shape, int64_t axis, bool keepdim,
                          bool scalar) {
  if (shape.rank() == 0) return shape;
  const int along = NormalizeAxis(axis, shape.rank());
  shape[along] = 1;
  if (!keepdim && (shape.rank() > 1 || scalar)) shape.Erase(along);
  return shape;
}

// Calls visit(offset of its first element, its index) for each run of elements
// along the axis.
template <class Visit>
void ForEachAlongAxis(const compute::AxisSplit& split, const Visit& visit) {
  StopPoller poller;
  for (int64_t outer = 0; outer < split.outer; ++outer) {
    for (int64_t inner = 0; inner < split.inner; ++inner) {
      poller.Count(split.extent);
      visit(outer * split.extent * split.inner + inner,
            outer * split.inner + inner);
    }
  }
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_MATH_AXIS_SPLIT_H_

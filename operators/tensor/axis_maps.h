// For operators in which each output index of an axis maps to one input index,
// or to none.

#ifndef PADDLE_OPS_OPERATORS_TENSOR_AXIS_MAPS_H_
#define PADDLE_OPS_OPERATORS_TENSOR_AXIS_MAPS_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

inline constexpr int64_t kOutside = -1;

using AxisMaps = std::vector<CountedVector<int64_t>>;

// It walks the axes before `end`, and moves the rest as runs of `length`.
template <class T>
T* RemapRuns(const AxisMaps& maps, const Shape& shape, int axis, int end,
             int64_t length, const T* in, T fill, T* out) {
  const int64_t stride = shape.Product(axis + 1, shape.rank());
  for (const int64_t index : maps[axis]) {
    const T* from =
        in != nullptr && index != kOutside ? in + index * stride : nullptr;
    if (axis + 1 < end) {
      out = RemapRuns(maps, shape, axis + 1, end, length, from, fill, out);
    } else if (length == 1) {
      *out++ = from != nullptr ? *from : fill;
    } else {
      out = from != nullptr ? std::copy_n(from, length, out)
                            : std::fill_n(out, length, fill);
    }
  }
  return out;
}

template <class T>
void Remap(const AxisMaps& maps, const Shape& shape, const T* in, T fill,
           T* out) {
  const auto keeps = [&](int axis) {
    int64_t next = 0;
    for (const int64_t index : maps[axis]) {
      if (index != next++) return false;
    }
    return next == shape[axis];
  };
  int end = shape.rank();
  while (end > 0 && keeps(end - 1)) --end;
  const int64_t length = shape.Product(end, shape.rank());
  if (end == 0) {
    std::copy_n(in, length, out);
  } else {
    RemapRuns(maps, shape, 0, end, length, in, fill, out);
  }
}

// Adds each element of Remap()'s result to the element that it came from.
template <class T>
const T* AddBack(const AxisMaps& maps, const Shape& shape, int axis, T* in,
                 const T* out) {
  if (axis == shape.rank()) {
    if (in != nullptr) *in += *out;
    return out + 1;
  }
  const int64_t stride = shape.Product(axis + 1, shape.rank());
  for (const int64_t index : maps[axis])
    out = AddBack(
        maps, shape, axis + 1,
        in != nullptr && index != kOutside ? in + index * stride : nullptr,
        out);
  return out;
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_TENSOR_AXIS_MAPS_H_

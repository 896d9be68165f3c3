// Rotated boxes and text regions, as the x and y of each corner in turn.

#ifndef PADDLE_OPS_OPERATORS_DETECTION_POLYGONS_H_
#define PADDLE_OPS_OPERATORS_DETECTION_POLYGONS_H_

#include <span>

#include "paddle_ops/operators/detection/boxes.h"

namespace paddle_ops {

inline constexpr int kMostCorners = 16;

// These are for float and double.
template <class T>
BoxOf<T> PolygonBounds(std::span<const T> corners);
// The intersection over the union, for polygons that do not cross themselves.
template <class T>
T PolygonOverlap(std::span<const T> a, std::span<const T> b);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_DETECTION_POLYGONS_H_

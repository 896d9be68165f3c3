#ifndef PADDLE_OPS_FRAMEWORK_API_NEARBY_SHAPES_H_
#define PADDLE_OPS_FRAMEWORK_API_NEARBY_SHAPES_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "paddle_ops/framework/core/shape.h"
#include "paddle_ops/framework/ir/attribute.h"
#include "paddle_ops/platform/function_ref.h"

namespace paddle_ops {

// Up to two shapes that `fits` accepts: the nearest smaller one than `given`,
// and the nearest larger. It asks about at most `most_trials`, of the kinds
// that networks need. `declared` has the rank of `given`, and -1 for an open
// extent.
std::vector<Shape> FindNearbyShapes(const Shape& given,
                                    const std::optional<Ints>& declared,
                                    size_t most_trials,
                                    FunctionRef<bool(const Shape&)> fits);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_NEARBY_SHAPES_H_

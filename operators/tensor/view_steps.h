// Reshapes, transposes and slices as changes of strides, so that an operator
// can read through them without a copy. These are all plain values.

#ifndef PADDLE_OPS_OPERATORS_TENSOR_VIEW_STEPS_H_
#define PADDLE_OPS_OPERATORS_TENSOR_VIEW_STEPS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "paddle_ops/framework/core/shape.h"
#include "paddle_ops/framework/ir/attribute.h"
#include "paddle_ops/operators/compute/strided_loop.h"

namespace paddle_ops {

struct ViewStep {
  // Each is listed with its arguments. An axis may count from the end.
  enum class Kind : uint8_t {
    kReshape,    // The dims, where 0 copies a dim and -1 is inferred.
    kTranspose,  // The axes.
    kSlice,      // The axis, and a begin and an end that are not negative.
    kPart,       // The axis, an index, and the count of equal parts.
    kSection,    // The axis, an index, and the extents of all the sections.
    kDrop,       // An axis whose extent is 1.
  };

  // The form that an attribute holds, such as "transpose 0 2 1".
  std::string Text() const;
  // Throws unless Text() could have written it.
  static ViewStep Parse(const std::string& text);

  Kind kind = Kind::kReshape;
  Ints arguments;
};

// Some elements of a dense array. No extent is zero.
struct StridedView {
  explicit StridedView(const Shape& dense)
      : shape(dense), strides(compute::DenseStrides(dense)) {}

  // Returns false, and spoils the view, if the step does not fit the shape,
  // leaves no element or no axis, or needs a copy.
  bool Apply(const ViewStep& step);

  Shape shape;
  compute::Strides strides;
  int64_t offset = 0;
};

namespace traits {

// Each output is its first input after these steps, wherever they apply.
struct Views {
  std::vector<std::vector<ViewStep>> by_output;
};

}  // namespace traits
}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_TENSOR_VIEW_STEPS_H_

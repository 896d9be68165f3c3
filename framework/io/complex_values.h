#ifndef PADDLE_OPS_FRAMEWORK_IO_COMPLEX_VALUES_H_
#define PADDLE_OPS_FRAMEWORK_IO_COMPLEX_VALUES_H_

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// The parsers give complex `values` this name, and list the two parts of each
// in turn.
inline constexpr char kComplexParts[] = "complex_parts";

// No attribute holds a complex number. So each operator that is given one, as a
// constant or as the tensor to fill with, becomes operators on the real and
// imaginary parts. It throws for constants of an operator that takes none.
void LowerComplexValues(Program& program);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_COMPLEX_VALUES_H_

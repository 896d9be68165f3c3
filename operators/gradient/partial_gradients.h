#ifndef PADDLE_OPS_OPERATORS_GRADIENT_PARTIAL_GRADIENTS_H_
#define PADDLE_OPS_OPERATORS_GRADIENT_PARTIAL_GRADIENTS_H_

// Gradients as whole variables. One with no value stands for zeros, and so does
// an element of an array that is missing.

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

// total += term, for tensors, sparse rows and arrays. Both are on the host.
void AddInto(Variable& total, const Variable& term);
// The input with any tensor brought to the host.
Variable ReadOnHost(ScopeContext& c, Input input);
// Throws unless each row is in range and has a row of `value`.
void CheckRows(const SelectedRows& sparse);
// With zeros for the rows that are not listed, and sums for those listed twice.
Tensor ToDense(const SelectedRows& sparse);
// The same gradient with each row listed once.
SelectedRows MergeRows(const SelectedRows& sparse);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_GRADIENT_PARTIAL_GRADIENTS_H_

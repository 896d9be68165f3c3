// What the operators that work on whole variables have in common.

#ifndef PADDLE_OPS_OPERATORS_CONTROL_FLOW_VARIABLES_H_
#define PADDLE_OPS_OPERATORS_CONTROL_FLOW_VARIABLES_H_

#include <cstdint>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

// One integer or bool that is not negative.
int64_t ReadIndex(ScopeContext& c, Input input);
// A variable that nothing has written is an empty array.
const TensorArray& ReadArray(ScopeContext& c, Input input);
// Does nothing if `from` has no value. A tensor is copied into the memory that
// `to` already has, so that a warm loop allocates nothing.
void CopyVariable(ScopeContext& c, Input from, Output to);
void WriteTensor(ScopeContext& c, Output to, const Tensor& tensor);

// Writes a tensor of shape [1].
template <class T>
void WriteScalar(ScopeContext& c, Output to, T value) {
  if (!to) return;
  c.Update(to, [&](Variable& variable) {
    auto& tensor = variable.Mutable<Tensor>();
    tensor.Allocate({kDTypeOf<T>, {1}});
    *tensor.mutable_data<T>() = value;
  });
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_CONTROL_FLOW_VARIABLES_H_

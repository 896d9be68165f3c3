// What the operators that make a tensor from attributes and scalars share.

#ifndef PADDLE_OPS_OPERATORS_TENSOR_CREATION_H_
#define PADDLE_OPS_OPERATORS_TENSOR_CREATION_H_

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

// `is_old` is whether the program is from before 3.0.
inline void FillWith(KernelContext& c, Output out, const Number& value,
                     bool is_old = false) {
  if (is_old && c[out].dtype() == DType::kBFloat16)
    return c.device().Fill(c.Write<BFloat16>(out), c[out].numel(),
                           BFloat16::Truncated(value.To<float>()));
  VisitRealOrComplex(c[out].dtype(), [&]<class T>(T) {
    c.device().Fill(c.Write<T>(out), c[out].numel(), value.To<T>());
  });
}

template <class T>
T ScalarOf(KernelContext& c, Input input) {
  Require(c[input].numel() == 1, "each input must have one element");
  return c.Values<T>(input)[0];
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_TENSOR_CREATION_H_

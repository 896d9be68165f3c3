#ifndef PADDLE_OPS_OPERATORS_TENSOR_INDICES_H_
#define PADDLE_OPS_OPERATORS_TENSOR_INDICES_H_

#include <cstdint>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

// For a list whose length the inputs decide.
using IndexList = CountedVector<int64_t>;

// A negative index counts from the end.
inline int64_t CheckIndex(int64_t index, int64_t extent) {
  Require(index >= -extent && index < extent, "index ", index,
          " is out of range for an extent of ", extent);
  return index < 0 ? index + extent : index;
}

// For an id, which cannot be negative.
inline int64_t CheckId(int64_t id, int64_t count) {
  Require(id >= 0 && id < count, "index ", id,
          " is out of range for an extent of ", count);
  return id;
}

inline IndexList ReadIndices(const KernelContext& c, Input index) {
  Require(IsInteger(c[index].dtype()), "the indices must be integers");
  return c.Values<int64_t>(index);
}

// Gives a Dynamic() output, if it is connected, these values as `dtype`.
inline void WriteIndices(KernelContext& c, Output output,
                         const IndexList& values, DType dtype) {
  if (!output) return;
  const Tensor list =
      Tensor::Borrowing(DType::kInt64, {std::ssize(values)}, values.data())
          .Cast(dtype);
  c.Resize(output, list);
  c.device().Copy(c.WriteBytes(output), list.raw_data(), list.bytes());
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_TENSOR_INDICES_H_

#include "paddle_ops/operators/control_flow/variables.h"

#include <cstdint>

namespace paddle_ops {

int64_t ReadIndex(ScopeContext& c, Input input) {
  const auto& tensor = c.Get<Tensor>(input);
  Require(tensor.numel() == 1 && !IsFloat(tensor.dtype()), "'", c.name(input),
          "' must be one integer");
  const int64_t index = VisitDType(tensor.dtype(), [&]<class T>(T) {
    return ConvertElement<int64_t>(*tensor.data<T>());
  });
  Require(index >= 0, "'", c.name(input), "' cannot be negative, but is ",
          index);
  return index;
}

const TensorArray& ReadArray(ScopeContext& c, Input input) {
  static const TensorArray none;
  return c.Read(input).has_value() ? c.Get<TensorArray>(input) : none;
}

void WriteTensor(ScopeContext& c, Output to, const Tensor& tensor) {
  c.Update(to, [&](Variable& variable) {
    variable.Mutable<Tensor>().CopyFrom(tensor);
  });
}

void CopyVariable(ScopeContext& c, Input from, Output to) {
  const Variable& source = c.Read(from);
  // A tensor on a device is never in the arena, so it can be shared.
  if (const auto* tensor = source.GetIf<Tensor>();
      tensor != nullptr && tensor->place().is_cpu()) {
    WriteTensor(c, to, *tensor);
  } else if (source.has_value()) {
    c.Set(to, source);
  }
}

}  // namespace paddle_ops

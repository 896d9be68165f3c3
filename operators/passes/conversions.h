// What the passes that change a tensor's storage type share.

#ifndef PADDLE_OPS_OPERATORS_PASSES_CONVERSIONS_H_
#define PADDLE_OPS_OPERATORS_PASSES_CONVERSIONS_H_

#include <algorithm>

#include "paddle_ops/framework/graph/graph.h"

namespace paddle_ops {

// A new variable that is declared like `original`, but for its dtype.
inline Value& NewValueAs(Graph& graph, const Node& user, const Value& original,
                         DType dtype) {
  Value& value = graph.NewValue(*user.region, original.name());
  value.desc.dtype = dtype;
  value.desc.dims = original.desc.dims;
  value.desc.lod_level = original.desc.lod_level;
  return value;
}

inline OpDesc ConvertOp(const Value& from, const Value& to) {
  return {"@convert",
          {{"X", {from.name()}}},
          {{"Out", {to.name()}}},
          {{"dtype", to.dtype()}}};
}

inline void Rename(SlotMap& slots, const Value& from, const Value& to) {
  for (auto& [slot, names] : slots)
    std::ranges::replace(names, from.name(), to.name());
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_PASSES_CONVERSIONS_H_

#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PORT_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PORT_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "paddle_ops/framework/api/predictor.h"
#include "paddle_tensor.h"

namespace paddle_infer::ops_internal {

// Nothing for a dtype that has no DataType.
std::optional<DataType> ToDataType(paddle_ops::DType dtype);
// Throws for a number that is no DataType.
paddle_ops::DType ToDType(DataType type);
// Throws unless `tensor`, which has this name, is of this type.
void RequireType(const paddle_ops::Tensor& tensor, DataType type,
                 const std::string& name);

// What all the handles to one variable refer to. Its users hold the workspace's
// turn.
struct Port {
  // A constant is a weight, or a value that a hook is shown.
  enum class Role { kInput, kResult, kConstant };

  // Throws if there is none yet.
  paddle_ops::Tensor Value() const;
  // For a result: copies it to the buffer that the host has shared, if any.
  void Deliver() const;

  Workspace& workspace;
  paddle_ops::VarDesc declared;
  Role role = Role::kInput;

  // A result is this output of that predictor. Null until a run succeeds.
  std::shared_ptr<const paddle_ops::Predictor> source;
  size_t index = 0;

  // Whether a predictor has borrowed an input's elements, which a failed call
  // may since have freed.
  bool was_fed = false;
  std::optional<paddle_ops::Shape> shape;
  paddle_ops::Lod lod;
  // Borrowed if the host has shared them. Predictors only ever borrow them, so
  // each copy from the host can use the same memory.
  paddle_ops::Tensor elements;
};

// Throws unless both pointers are set, or there is nothing to copy.
void CopyElements(const void* from, size_t bytes, void* to);

}  // namespace paddle_infer::ops_internal

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PORT_H_

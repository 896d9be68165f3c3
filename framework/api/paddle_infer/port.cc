#include "paddle_ops/framework/api/paddle_infer/port.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

namespace paddle_infer::ops_internal {
namespace {

using paddle_ops::DType;
using paddle_ops::Require;

// By DataType.
constexpr std::array kDTypes = {
    DType::kFloat32, DType::kInt64,   DType::kInt32,
    DType::kUInt8,   DType::kInt8,    DType::kFloat16,
    DType::kBool,    DType::kFloat64, DType::kBFloat16};

}  // namespace

std::optional<DataType> ToDataType(DType dtype) {
  const auto found = std::ranges::find(kDTypes, dtype);
  if (found == kDTypes.end()) return std::nullopt;
  return static_cast<DataType>(found - kDTypes.begin());
}

DType ToDType(DataType type) {
  const auto index = static_cast<size_t>(type);
  Require(index < kDTypes.size(), "there is no DataType ", index);
  return kDTypes[index];
}

void RequireType(const paddle_ops::Tensor& tensor, DataType type,
                 const std::string& name) {
  Require(tensor.dtype() == ToDType(type), "'", name, "' is ", tensor.dtype(),
          ", not ", ToDType(type));
}

void CopyElements(const void* from, size_t bytes, void* to) {
  Require(bytes == 0 || (from != nullptr && to != nullptr), "the data is null");
  std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
}

paddle_ops::Tensor Port::Value() const {
  if (role == Role::kConstant) return elements;
  if (role == Role::kResult) {
    Require(
        source != nullptr, "'", declared.name,
        "' has no value: there are no outputs until a run succeeds, and a "
        "variable that is not an output may need its handle before that run");
    return source->Output(index);
  }
  Require(elements.has_value(), "input '", declared.name, "' has not been set");
  Require(shape->NumElements() <= elements.numel(), "input '", declared.name,
          "' was reshaped to ", *shape, " after it was given ",
          elements.numel(), " elements");
  auto input = paddle_ops::Tensor::Borrowing(elements.dtype(), *shape,
                                             elements.raw_data());
  input.set_lod(lod);
  return input;
}

void Port::Deliver() const {
  if (!elements.has_value()) return;
  const paddle_ops::Tensor output = Value();
  Require(
      output.dtype() == elements.dtype() && output.numel() <= elements.numel(),
      "output '", declared.name, "' is ", output,
      ", which does not fit the shared ", elements);
  CopyElements(output.raw_data(), output.bytes(),
               const_cast<void*>(elements.raw_data()));
}

}  // namespace paddle_infer::ops_internal

#include <cstdint>
#include <ostream>
#include <vector>

#include "paddle/phi/api/include/tensor.h"
#include "paddle_ops/framework/api/paddle_infer/port.h"

namespace phi {

std::ostream& operator<<(std::ostream& stream, DataType type) {
  if (type == DataType::UNDEFINED) return stream << "undefined";
  return stream << paddle_ops::StrCat(paddle_infer::ops_internal::ToDType(
             static_cast<paddle_infer::DataType>(type)));
}

}  // namespace phi

namespace paddle {

const paddle_ops::Tensor& Tensor::Value() const {
  paddle_ops::Require(initialized(), "the tensor has no value");
  return *value_;
}

std::vector<int64_t> Tensor::shape() const {
  return {Value().shape().begin(), Value().shape().end()};
}

int64_t Tensor::numel() const { return Value().numel(); }

DataType Tensor::dtype() const {
  const auto type = paddle_infer::ops_internal::ToDataType(Value().dtype());
  return type ? static_cast<DataType>(*type) : DataType::UNDEFINED;
}

const void* Tensor::Elements(paddle_infer::DataType type) const {
  paddle_infer::ops_internal::RequireType(Value(), type, name_);
  return Value().raw_data();
}

}  // namespace paddle

#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_PHI_API_INCLUDE_TENSOR_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_PHI_API_INCLUDE_TENSOR_H_

// What hooks receive. It is a header of its own, as in Paddle, because hosts
// that use both namespaces could not tell the two DataTypes apart. It is valid
// C++11.
#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "../../../../paddle_tensor.h"

namespace paddle_ops {
class Tensor;
}  // namespace paddle_ops

namespace phi {

// The numbers are not Paddle's.
enum class DataType {
  UNDEFINED = -1,
  FLOAT32 = paddle_infer::FLOAT32,
  INT64 = paddle_infer::INT64,
  INT32 = paddle_infer::INT32,
  UINT8 = paddle_infer::UINT8,
  INT8 = paddle_infer::INT8,
  FLOAT16 = paddle_infer::FLOAT16,
  BOOL = paddle_infer::BOOL,
  FLOAT64 = paddle_infer::FLOAT64,
  BFLOAT16 = paddle_infer::BFLOAT16
};
PD_INFER_DECL std::ostream& operator<<(std::ostream& stream, DataType type);

struct CPUPlace {};

}  // namespace phi

namespace paddle {

using phi::CPUPlace;
using phi::DataType;

// A read-only value in the host's memory. Copies share its elements, which no
// later run changes, and may outlive the predictor and be read on any thread.
class PD_INFER_DECL Tensor {
 public:
  // It has no value, so all but initialized() and name() throw.
  Tensor() = default;
  Tensor(std::string name, std::shared_ptr<const paddle_ops::Tensor> value)
      : name_(std::move(name)), value_(std::move(value)) {}

  bool initialized() const { return value_ != nullptr; }
  const std::string& name() const { return name_; }
  std::vector<int64_t> shape() const;
  int64_t numel() const;
  int64_t size() const { return numel(); }
  // UNDEFINED for int16 and complex tensors.
  DataType dtype() const;
  DataType type() const { return dtype(); }
  CPUPlace place() const { return CPUPlace(); }
  bool is_cpu() const { return true; }
  // Throws unless T is its dtype.
  template <class T>
  const T* data() const {
    return static_cast<const T*>(
        Elements(paddle_infer::ops_internal::TypeOf<T>()));
  }
  Tensor copy_to(CPUPlace /*place*/, bool /*blocking*/) const { return *this; }

 private:
  const paddle_ops::Tensor& Value() const;
  const void* Elements(paddle_infer::DataType type) const;

  std::string name_;
  std::shared_ptr<const paddle_ops::Tensor> value_;
};

}  // namespace paddle

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_PHI_API_INCLUDE_TENSOR_H_

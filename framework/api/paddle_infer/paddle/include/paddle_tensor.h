#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_TENSOR_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_TENSOR_H_

// The handles of Paddle Inference. It is valid C++11.
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "paddle_float16.h"
#include "paddle_infer_declare.h"

namespace paddle_infer {

enum DataType {
  FLOAT32,
  INT64,
  INT32,
  UINT8,
  INT8,
  FLOAT16,
  BOOL,
  FLOAT64,
  BFLOAT16
};
enum class PlaceType { kUNK = -1, kCPU, kGPU, kXPU, kNPU, kIPU, kCUSTOM };
enum class DataLayout { kUNK = -1, kAny, kNHWC, kNCHW };

PD_INFER_DECL int GetNumBytesOfDataType(DataType type);

namespace ops_internal {

struct Port;
class Workspace;

template <class T, class U>
constexpr bool Is() {
  return std::is_same<const T, const U>::value;
}

template <class T>
constexpr DataType TypeOf() {
  static_assert(
      Is<T, phi::float16>() || Is<T, phi::bfloat16>() ||
          (std::is_arithmetic<T>::value && sizeof(T) <= 8 &&
           (sizeof(T) == 1 || (sizeof(T) >= 4 && std::is_signed<T>::value))),
      "use float, double, int64_t, int32_t, uint8_t, int8_t, bool, "
      "phi::dtype::float16 or phi::dtype::bfloat16");
  return Is<T, phi::float16>()    ? FLOAT16
         : Is<T, phi::bfloat16>() ? BFLOAT16
         : Is<T, bool>()          ? BOOL
         : std::is_floating_point<T>::value
             ? (sizeof(T) == 4 ? FLOAT32 : FLOAT64)
         : sizeof(T) == 1 ? (std::is_signed<T>::value ? INT8 : UINT8)
         : sizeof(T) == 4 ? INT32
                          : INT64;
}

}  // namespace ops_internal

// A handle to one variable, which lasts as long as its predictor and owns
// nothing. Only an input can be written. All pointers are to the host's memory,
// so a place must be kCPU. Use it on its predictor's thread.
class PD_INFER_DECL Tensor {
 public:
  void Reshape(const std::vector<int>& shape);
  template <class T>
  void CopyFromCpu(const T* data) {
    CopyIn(ops_internal::TypeOf<T>(), data);
  }
  template <class T>
  void CopyToCpu(T* data) const {
    CopyOut(ops_internal::TypeOf<T>(), data);
  }
  // Each run reads an input from `data`, or writes an output to it.
  template <class T>
  void ShareExternalData(const T* data, const std::vector<int>& shape,
                         PlaceType place,
                         DataLayout layout = DataLayout::kNCHW) {
    Share(ops_internal::TypeOf<T>(), data, shape, place, layout);
  }
  template <class T>
  T* mutable_data(PlaceType place) {
    return static_cast<T*>(Allocate(ops_internal::TypeOf<T>(), place));
  }
  template <class T>
  T* data(PlaceType* place, int* size) const {
    return static_cast<T*>(Elements(ops_internal::TypeOf<T>(), place, size));
  }

  std::vector<int> shape() const;
  DataType type() const;
  PlaceType place() const { return PlaceType::kCPU; }
  const std::string& name() const;
  void SetLoD(const std::vector<std::vector<size_t>>& lod);
  std::vector<std::vector<size_t>> lod() const;

 protected:
  // These two take the type as a value, as PaddleTensor states it.
  void CopyIn(DataType type, const void* data);
  void CopyOut(DataType type, void* data) const;

 private:
  friend class ops_internal::Workspace;

  explicit Tensor(ops_internal::Port* port) : port_(port) {}

  void Share(DataType type, const void* data, const std::vector<int>& shape,
             PlaceType place, DataLayout layout);
  void* Allocate(DataType type, PlaceType place);
  void* Elements(DataType type, PlaceType* place, int* size) const;

  ops_internal::Port* port_;
};

// The hook of Paddle 2.4. Its handle lasts only for the call.
using Exp_OutputHookFunc = std::function<void(
    const std::string& op_type, const std::string& name, const Tensor& value)>;

}  // namespace paddle_infer

namespace paddle {

// paddle/phi/api/include/tensor.h defines it.
class Tensor;

using OutputTensorHookFunc = std::function<void(
    const std::string& op_type, const std::string& name, const Tensor& value)>;
using InputTensorHookFunc = OutputTensorHookFunc;

using PaddleDType = paddle_infer::DataType;
using PaddlePlace = paddle_infer::PlaceType;
using PaddleDataLayout = paddle_infer::DataLayout;

}  // namespace paddle

namespace paddle_infer {

using paddle::InputTensorHookFunc;
using paddle::OutputTensorHookFunc;

}  // namespace paddle_infer

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_TENSOR_H_

#include "pd_tensor.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include "paddle_ops/framework/api/paddle_infer/pd_arrays.h"
#include "paddle_ops/framework/api/paddle_infer/pd_handles.h"

namespace {

using paddle_infer::PlaceType;
using paddle_infer::Tensor;
using paddle_infer::ops_internal::Array;
using paddle_infer::ops_internal::CPredictor;
using paddle_infer::ops_internal::Deref;
using paddle_infer::ops_internal::Guarded;
using paddle_infer::ops_internal::RethrowIfSet;
using paddle_infer::ops_internal::Try;

std::shared_ptr<CPredictor> OwnerOf(PD_Tensor* tensor) {
  auto owner = Deref(tensor).owner.lock();
  paddle_ops::Require(owner != nullptr, "the predictor of '", tensor->name,
                      "' has been destroyed");
  return owner;
}

template <class Call>
auto Read(PD_Tensor* tensor, const Call& call) {
  return Guarded([&] {
    const auto owner = OwnerOf(tensor);
    if (!owner->input_failures.contains(tensor->name))
      RethrowIfSet(owner->run_failure);
    return call(*tensor->handle);
  });
}

void Write(PD_Tensor* tensor, CPredictor::InputPart part,
           paddle_ops::FunctionRef<void(Tensor&)> call) {
  Try([&] {
    const auto owner = OwnerOf(tensor);
    const auto input = owner->input_failures.find(tensor->name);
    if (input == owner->input_failures.end()) {
      RethrowIfSet(owner->run_failure);
      return call(*tensor->handle);
    }
    auto& failures = input->second;
    failures[part] = Try([&] {
      // The old shape may be larger than the host's buffer.
      if (part == CPredictor::kElements)
        RethrowIfSet(failures[CPredictor::kShape]);
      call(*tensor->handle);
    });
  });
}

template <class T>
void CopyFromCpu(PD_Tensor* tensor, const T* data) {
  Write(tensor, CPredictor::kElements, [&](Tensor& t) { t.CopyFromCpu(data); });
}

template <class T>
void CopyToCpu(PD_Tensor* tensor, T* data) {
  Read(tensor, [&](Tensor& t) {
    // What the buffer holds must not pass for the answer.
    if (t.type() != paddle_infer::ops_internal::TypeOf<T>() &&
        data != nullptr) {
      size_t bytes =
          std::min<size_t>(sizeof(T), GetNumBytesOfDataType(t.type()));
      const std::vector<int> shape = t.shape();
      for (const int dim : shape) bytes *= std::max(dim, 0);
      std::memset(data, 0xff, bytes);
    }
    t.CopyToCpu(data);
    return true;
  });
}

template <class T>
T* MutableData(PD_Tensor* tensor, PD_PlaceType place) {
  T* data = nullptr;
  Write(tensor, CPredictor::kElements, [&](Tensor& t) {
    data = t.mutable_data<T>(static_cast<PlaceType>(place));
  });
  return data;
}

template <class T>
T* Data(PD_Tensor* tensor, PD_PlaceType* place, int32_t* count) {
  int size = 0;
  T* data = Read(tensor, [&](Tensor& t) { return t.data<T>(nullptr, &size); });
  if (place != nullptr) *place = PD_PLACE_CPU;
  if (count != nullptr) *count = size;
  return data;
}

}  // namespace

void PD_TensorDestroy(PD_Tensor* tensor) { delete tensor; }

const char* PD_TensorGetName(PD_Tensor* tensor) {
  return Guarded([&] { return Deref(tensor).name.c_str(); });
}

PD_DataType PD_TensorGetDataType(PD_Tensor* tensor) {
  return Read(tensor,
              [](Tensor& t) {
                return std::optional(
                    paddle_infer::ops_internal::ToCDataType(t.type()));
              })
      .value_or(PD_DATA_UNK);
}

void PD_TensorReshape(PD_Tensor* tensor, size_t rank, int32_t* shape) {
  Write(tensor, CPredictor::kShape, [&](Tensor& t) {
    const auto dims = Array(shape, rank);
    t.Reshape(std::vector<int>(dims.begin(), dims.end()));
  });
}

PD_OneDimArrayInt32* PD_TensorGetShape(PD_Tensor* tensor) {
  return Read(tensor, [](Tensor& t) {
    return paddle_infer::ops_internal::NewShape(t.shape());
  });
}

void PD_TensorSetLod(PD_Tensor* tensor, PD_TwoDimArraySize* lod) {
  Write(tensor, CPredictor::kLod, [&](Tensor& t) {
    const PD_TwoDimArraySize& given = Deref(lod);
    std::vector<std::vector<size_t>> levels;
    for (const PD_OneDimArraySize* pointer : Array(given.data, given.size)) {
      const PD_OneDimArraySize& level = Deref(pointer);
      const auto offsets = Array(level.data, level.size);
      levels.emplace_back(offsets.begin(), offsets.end());
    }
    t.SetLoD(levels);
  });
}

PD_TwoDimArraySize* PD_TensorGetLod(PD_Tensor* tensor) {
  return Read(tensor, [](Tensor& t) {
    return paddle_infer::ops_internal::NewLod(t.lod());
  });
}

void PD_TensorCopyFromCpuFloat(PD_Tensor* tensor, const float* data) {
  CopyFromCpu(tensor, data);
}
void PD_TensorCopyFromCpuInt64(PD_Tensor* tensor, const int64_t* data) {
  CopyFromCpu(tensor, data);
}
void PD_TensorCopyFromCpuInt32(PD_Tensor* tensor, const int32_t* data) {
  CopyFromCpu(tensor, data);
}
void PD_TensorCopyFromCpuUint8(PD_Tensor* tensor, const uint8_t* data) {
  CopyFromCpu(tensor, data);
}
void PD_TensorCopyFromCpuInt8(PD_Tensor* tensor, const int8_t* data) {
  CopyFromCpu(tensor, data);
}

void PD_TensorCopyToCpuFloat(PD_Tensor* tensor, float* data) {
  CopyToCpu(tensor, data);
}
void PD_TensorCopyToCpuInt64(PD_Tensor* tensor, int64_t* data) {
  CopyToCpu(tensor, data);
}
void PD_TensorCopyToCpuInt32(PD_Tensor* tensor, int32_t* data) {
  CopyToCpu(tensor, data);
}
void PD_TensorCopyToCpuUint8(PD_Tensor* tensor, uint8_t* data) {
  CopyToCpu(tensor, data);
}
void PD_TensorCopyToCpuInt8(PD_Tensor* tensor, int8_t* data) {
  CopyToCpu(tensor, data);
}

float* PD_TensorMutableDataFloat(PD_Tensor* tensor, PD_PlaceType place) {
  return MutableData<float>(tensor, place);
}
int64_t* PD_TensorMutableDataInt64(PD_Tensor* tensor, PD_PlaceType place) {
  return MutableData<int64_t>(tensor, place);
}
int32_t* PD_TensorMutableDataInt32(PD_Tensor* tensor, PD_PlaceType place) {
  return MutableData<int32_t>(tensor, place);
}
uint8_t* PD_TensorMutableDataUint8(PD_Tensor* tensor, PD_PlaceType place) {
  return MutableData<uint8_t>(tensor, place);
}
int8_t* PD_TensorMutableDataInt8(PD_Tensor* tensor, PD_PlaceType place) {
  return MutableData<int8_t>(tensor, place);
}

float* PD_TensorDataFloat(PD_Tensor* tensor, PD_PlaceType* place,
                          int32_t* count) {
  return Data<float>(tensor, place, count);
}
int64_t* PD_TensorDataInt64(PD_Tensor* tensor, PD_PlaceType* place,
                            int32_t* count) {
  return Data<int64_t>(tensor, place, count);
}
int32_t* PD_TensorDataInt32(PD_Tensor* tensor, PD_PlaceType* place,
                            int32_t* count) {
  return Data<int32_t>(tensor, place, count);
}
uint8_t* PD_TensorDataUint8(PD_Tensor* tensor, PD_PlaceType* place,
                            int32_t* count) {
  return Data<uint8_t>(tensor, place, count);
}
int8_t* PD_TensorDataInt8(PD_Tensor* tensor, PD_PlaceType* place,
                          int32_t* count) {
  return Data<int8_t>(tensor, place, count);
}

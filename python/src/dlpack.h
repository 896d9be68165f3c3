// Tensors as DLPack describes them. Every function needs the GIL.

#ifndef PADDLE_OPS_PYTHON_SRC_DLPACK_H_
#define PADDLE_OPS_PYTHON_SRC_DLPACK_H_

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "paddle_ops/framework/core/tensor.h"
#include "paddle_ops/platform/back_end.h"

namespace paddle_ops::python {

namespace nb = nanobind;

inline nb::dlpack::dtype ToDlpack(DType dtype) {
  using Code = nb::dlpack::dtype_code;
  const Code code = dtype == DType::kBool       ? Code::Bool
                    : dtype == DType::kUInt8    ? Code::UInt
                    : dtype == DType::kBFloat16 ? Code::Bfloat
                    : IsComplex(dtype)          ? Code::Complex
                    : IsFloat(dtype)            ? Code::Float
                                                : Code::Int;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(SizeOf(dtype) * 8),
          1};
}

// Returns kUndefined unless the library can read the elements where they lie.
template <class Array>
DType DTypeInPlace(const Array& array) {
  for (const DType dtype :
       {DType::kFloat32, DType::kInt64, DType::kInt32, DType::kFloat64,
        DType::kBool, DType::kUInt8, DType::kInt8, DType::kInt16,
        DType::kFloat16, DType::kBFloat16, DType::kComplex64,
        DType::kComplex128}) {
    if (ToDlpack(dtype) == array.dtype() &&
        reinterpret_cast<uintptr_t>(array.data()) % SizeOf(RealOf(dtype)) == 0)
      return dtype;
  }
  return DType::kUndefined;
}

// Returns a writable array of that framework, which owns the tensor. One on a
// device must not be shared.
template <class Framework>
nb::object HandOver(Tensor tensor) {
  std::array<size_t, Shape::kMaxRank> shape{};
  std::copy(tensor.shape().begin(), tensor.shape().end(), shape.begin());
  auto owned = std::make_unique<Tensor>(std::move(tensor));
  void* elements = owned->mutable_raw_data();
  const nb::capsule owner(owned.get(), [](void* pointer) noexcept {
    const std::unique_ptr<Tensor> dropped(static_cast<Tensor*>(pointer));
    // A consumer drops an array as soon as it has queued its work on it.
    if (const Place place = dropped->place(); !place.is_cpu())
      BackEndFor(place.kind).WaitForAllStreams(place.index);
  });
  const Tensor& kept = *owned.release();
  const Place place = kept.place();
  nb::object array =
      nb::ndarray<Framework>(
          elements, kept.rank(), shape.data(), owner, nullptr,
          ToDlpack(kept.dtype()),
          place.is_cpu() ? nb::device::cpu::value : nb::device::cuda::value,
          place.index)
          .cast(nb::rv_policy::reference);
  if (!array.is_valid()) throw nb::python_error();
  return array;
}

}  // namespace paddle_ops::python

#endif  // PADDLE_OPS_PYTHON_SRC_DLPACK_H_

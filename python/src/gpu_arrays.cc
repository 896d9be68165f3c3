#include "python/src/gpu_arrays.h"

#include <algorithm>

#include "python/src/dlpack.h"

namespace paddle_ops::python {
namespace {

// This is cudaStreamLegacy. DLPack forbids its other name, which is 0.
constexpr uintptr_t kDefaultStream = 1;

}  // namespace

GpuArrays::GpuArrays(Place place, std::optional<uintptr_t> stream)
    : place_(place), stream_(std::max(stream.value_or(0), kDefaultStream)) {}

std::optional<Tensor> GpuArrays::Borrow(nb::handle value, const VarDesc& port) {
  if (place_.is_cpu() || port.kind != VarKind::kTensor ||
      !nb::hasattr(value, "__dlpack_device__"))
    return std::nullopt;
  const nb::object device = value.attr("__dlpack_device__")();
  if (nb::int_(device[0]).not_equal(nb::int_(nb::device::cuda::value)))
    return std::nullopt;
  Require(nb::int_(device[1]).equal(nb::int_(place_.index)), "'", port.name,
          "' is on another GPU than ", place_);
  auto& array = arrays_.emplace_back();
  const nb::object capsule =
      value.attr("__dlpack__")(nb::arg("stream") = stream_);
  Require(nb::try_cast(capsule, array, /*convert=*/false), "'", port.name,
          "' is on a GPU, so it must be contiguous");
  const DType dtype = DTypeInPlace(array);
  Require(dtype != DType::kUndefined, "'", port.name,
          "' has a dtype that no operator takes");
  return Tensor::Sharing(
      dtype, Shape(array.shape_ptr(), array.shape_ptr() + array.ndim()),
      array.data(), nullptr, place_);
}

}  // namespace paddle_ops::python

#include "python/src/values.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <utility>

#include "python/src/dlpack.h"

namespace paddle_ops::python {
namespace {

using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

// These modules import this one, so they are looked up on first use.
nb::handle Imported(nb::handle& cache, const char* module, const char* name) {
  if (!cache.is_valid())
    cache = nb::object(nb::module_::import_(module).attr(name)).release();
  return cache;
}
nb::handle LodArrayClass() {
  static nb::handle cache;
  return Imported(cache, "paddle_ops._arrays", "LodArray");
}
nb::handle ConvertFunction() {
  static nb::handle cache;
  return Imported(cache, "paddle_ops._arrays", "convert");
}
nb::handle ChannelClass() {
  static nb::handle cache;
  return Imported(cache, "paddle_ops._channel", "Channel");
}

// Returns kUndefined unless the library can read `value` where it lies.
DType View(nb::handle value, Array& array) {
  if (!nb::try_cast(value, array, /*convert=*/false) || !array.is_valid())
    return DType::kUndefined;
  return DTypeInPlace(array);
}

nb::object DTypeText(DType dtype) {
  if (dtype == DType::kUndefined) return nb::none();
  return ToText(DTypeName(dtype));
}

Tensor CopyToTensor(nb::handle value, const VarDesc& port) {
  Tensor copy;
  copy.CopyFrom(BorrowedArrays().ToTensor(value, port));
  return copy;
}

template <class T>
Variable ToScalar(nb::handle value, const VarDesc& port) {
  const Tensor tensor =
      CopyToTensor(value, {.name = port.name, .dtype = kDTypeOf<T>});
  Require(tensor.rank() == 0, "'", port.name, "' takes one number, not shape ",
          tensor.shape());
  return *tensor.data<T>();
}

const Channel& ToChannel(nb::handle value, const VarDesc& port) {
  Require(nb::isinstance(value, ChannelClass()), "'", port.name,
          "' takes a paddle_ops.Channel");
  return nb::cast<const Channel&>(value.attr("_handle"));
}

nb::object ToArray(Tensor tensor) {
  // NumPy has no bfloat16.
  if (tensor.dtype() == DType::kBFloat16) {
    const Lod lod = tensor.lod();
    tensor = tensor.Cast(DType::kFloat32);
    tensor.set_lod(lod);
  }
  const Lod lod = tensor.lod();
  nb::object array = HandOver<nb::numpy>(std::move(tensor));
  return lod.empty() ? array : LodArrayClass()(array, lod);
}

}  // namespace

Tensor BorrowedArrays::ToTensor(nb::handle value, const VarDesc& port) {
  Array& array = arrays_.emplace_back();
  DType dtype = View(value, array);
  const bool is_declared = port.dtype != DType::kUndefined;
  if (dtype == DType::kUndefined || (is_declared && dtype != port.dtype)) {
    dtype =
        View(ConvertFunction()(value, DTypeText(port.dtype), ToText(port.name)),
             array);
    Require(dtype != DType::kUndefined, "'", port.name,
            "' has a dtype that no operator takes");
  }
  Tensor tensor = Tensor::Borrowing(
      dtype, Shape(array.shape_ptr(), array.shape_ptr() + array.ndim()),
      array.data());
  if (is_declared && dtype != port.dtype) tensor = tensor.Cast(port.dtype);
  if (value.type().is(LodArrayClass())) {
    Lod lod;
    Require(nb::try_cast(value.attr("lod"), lod), "the LoD of '", port.name,
            "' must be lists of offsets");
    tensor.set_lod(std::move(lod));
  }
  return tensor;
}

Variable BorrowedArrays::ToVariable(nb::handle value, const VarDesc& port) {
  if (port.kind == VarKind::kTensor) return ToTensor(value, port);
  return CopyToVariable(value, port);
}

Variable CopyToVariable(nb::handle value, const VarDesc& port) {
  switch (port.kind) {
    case VarKind::kTensor:
      return CopyToTensor(value, port);
    case VarKind::kTensorArray: {
      Require(
          nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value),
          "'", port.name, "' takes a list of arrays");
      std::vector<Tensor> tensors;
      for (const nb::handle item : value)
        tensors.push_back(CopyToTensor(item, port));
      return tensors;
    }
    case VarKind::kChannel:
      return ToChannel(value, port);
    case VarKind::kReader:
      return Reader(ToChannel(value, port));
    case VarKind::kBool:
      return ToScalar<bool>(value, port);
    case VarKind::kInt32:
      return ToScalar<int32_t>(value, port);
    case VarKind::kInt64:
      return ToScalar<int64_t>(value, port);
    case VarKind::kFloat32:
      return ToScalar<float>(value, port);
    case VarKind::kFloat64:
      return ToScalar<double>(value, port);
    default:
      Fail(ErrorCode::kUnsupported, "'", port.name, "' takes a ", port.kind,
           ", which has no form in Python");
  }
}

nb::object ToPython(Variable value) {
  switch (value.kind()) {
    case VarKind::kNone:
      // Paddle fetches a variable with no value as this.
      return ToArray(Tensor(DType::kFloat32, {0}));
    case VarKind::kTensor: {
      auto& tensor = value.Mutable<Tensor>();
      if (tensor.place().is_cpu()) return ToArray(std::move(tensor));
      // DLPack could not carry the LoD.
      if (!tensor.lod().empty()) return ToArray(tensor.ToHost());
      return HandOver<nb::array_api>(std::move(tensor));
    }
    case VarKind::kTensorArray: {
      nb::list arrays;
      for (Tensor& tensor : value.Mutable<TensorArray>())
        arrays.append(ToPython(tensor.ToHost()));
      return arrays;
    }
    case VarKind::kPlaceList: {
      nb::list places;
      for (const Place place : value.Get<PlaceList>())
        places.append(StrCat(place));
      return places;
    }
    case VarKind::kChannel:
      return ChannelClass().attr("_of")(
          nb::cast(value.Get<Channel>(), nb::rv_policy::copy));
    case VarKind::kBool:
      return nb::cast(value.Get<bool>());
    case VarKind::kInt32:
      return nb::cast(value.Get<int32_t>());
    case VarKind::kInt64:
      return nb::cast(value.Get<int64_t>());
    case VarKind::kFloat32:
      return nb::cast(value.Get<float>());
    case VarKind::kFloat64:
      return nb::cast(value.Get<double>());
    default:
      Fail(ErrorCode::kUnsupported, "a ", value.kind(),
           " has no form in Python");
  }
}

nb::str ToText(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

nb::list DescribePorts(const std::vector<VarDesc>& ports) {
  nb::list list;
  for (const VarDesc& port : ports) {
    list.append(nb::make_tuple(ToText(port.name), DTypeText(port.dtype),
                               port.dims, port.lod_level));
  }
  return list;
}

}  // namespace paddle_ops::python

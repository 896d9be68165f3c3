#include <cstdint>
#include <limits>
#include <mutex>
#include <string>
#include <vector>

#include "paddle_ops/framework/api/paddle_infer/port.h"
#include "paddle_ops/framework/api/paddle_infer/workspace.h"

namespace paddle_infer {
namespace {

using ops_internal::Port;
using ops_internal::ToDType;
using paddle_ops::Require;

int Narrow(int64_t count) {
  Require(count <= std::numeric_limits<int>::max(), count,
          " does not fit an int");
  return static_cast<int>(count);
}

paddle_ops::Shape ToShape(const std::vector<int>& dims) {
  return paddle_ops::Shape(paddle_ops::Ints(dims.begin(), dims.end()));
}

void RequireCpu(PlaceType place) {
  Require(place == PlaceType::kCPU,
          "a tensor's elements must be in the host's memory, even for a GPU");
}

void BeginEdit(Port& port, const char* what) {
  Require(port.role == Port::Role::kInput, "'", port.declared.name,
          "' is not an input, so it cannot be ", what);
  port.workspace.NoteChangedInput();
}

void* AllocateInput(Port& port, DataType type) {
  BeginEdit(port, "set");
  Require(port.shape.has_value(), "call Reshape on '", port.declared.name,
          "' first");
  port.elements.Allocate({ToDType(type), *port.shape});
  return port.elements.mutable_raw_data();
}

// Whether Value() has what the handle reports, or else the port's own fields.
bool IsComputed(const Port& port) {
  return port.source != nullptr || port.role == Port::Role::kConstant;
}

}  // namespace

int GetNumBytesOfDataType(DataType type) {
  return static_cast<int>(SizeOf(ToDType(type)));
}

void Tensor::Reshape(const std::vector<int>& shape) {
  const std::lock_guard lock(port_->workspace.turn());
  BeginEdit(*port_, "reshaped");
  port_->shape = ToShape(shape);
}

void* Tensor::Allocate(DataType type, PlaceType place) {
  const std::lock_guard lock(port_->workspace.turn());
  RequireCpu(place);
  if (port_->role == Port::Role::kResult)
    return Elements(type, nullptr, nullptr);
  void* elements = AllocateInput(*port_, type);
  port_->workspace.NoteExposedInput();
  return elements;
}

void Tensor::CopyIn(DataType type, const void* data) {
  port_->workspace.WaitForStream();
  const std::lock_guard lock(port_->workspace.turn());
  void* to = AllocateInput(*port_, type);
  if (to != data) ops_internal::CopyElements(data, port_->elements.bytes(), to);
}

void Tensor::CopyOut(DataType type, void* data) const {
  port_->workspace.WaitForStream();
  const std::lock_guard lock(port_->workspace.turn());
  const paddle_ops::Tensor value = port_->Value();
  ops_internal::RequireType(value, type, name());
  ops_internal::CopyElements(value.raw_data(), value.bytes(), data);
}

void Tensor::Share(DataType type, const void* data,
                   const std::vector<int>& shape, PlaceType place,
                   DataLayout layout) {
  const std::lock_guard lock(port_->workspace.turn());
  RequireCpu(place);
  Require(layout == DataLayout::kNCHW, "the layout must be kNCHW");
  if (port_->role != Port::Role::kResult) {
    BeginEdit(*port_, "set");
    port_->workspace.NoteExposedInput();
  }
  port_->elements =
      paddle_ops::Tensor::Borrowing(ToDType(type), ToShape(shape), data);
  port_->shape = port_->elements.shape();
  port_->lod.clear();
}

void* Tensor::Elements(DataType type, PlaceType* place, int* size) const {
  const std::lock_guard lock(port_->workspace.turn());
  const paddle_ops::Tensor value = port_->Value();
  ops_internal::RequireType(value, type, name());
  if (port_->role == Port::Role::kInput) port_->workspace.NoteExposedInput();
  if (place != nullptr) *place = PlaceType::kCPU;
  if (size != nullptr) *size = Narrow(value.numel());
  return const_cast<void*>(value.raw_data());
}

std::vector<int> Tensor::shape() const {
  const std::lock_guard lock(port_->workspace.turn());
  const paddle_ops::Shape shape =
      IsComputed(*port_) ? port_->Value().shape()
                         : port_->shape.value_or(paddle_ops::Shape());
  std::vector<int> dims;
  for (const int64_t dim : shape) dims.push_back(Narrow(dim));
  return dims;
}

DataType Tensor::type() const {
  const std::lock_guard lock(port_->workspace.turn());
  const paddle_ops::DType dtype = IsComputed(*port_) ? port_->Value().dtype()
                                  : port_->elements.has_value()
                                      ? port_->elements.dtype()
                                      : port_->declared.dtype;
  return ops_internal::ToDataType(dtype).value_or(FLOAT32);
}

const std::string& Tensor::name() const { return port_->declared.name; }

void Tensor::SetLoD(const std::vector<std::vector<size_t>>& lod) {
  const std::lock_guard lock(port_->workspace.turn());
  port_->workspace.NoteChangedInput();
  port_->lod.clear();
  for (const auto& level : lod)
    port_->lod.emplace_back(level.begin(), level.end());
}

std::vector<std::vector<size_t>> Tensor::lod() const {
  const std::lock_guard lock(port_->workspace.turn());
  const paddle_ops::Lod levels =
      IsComputed(*port_) ? port_->Value().lod() : port_->lod;
  std::vector<std::vector<size_t>> result;
  for (const auto& level : levels)
    result.emplace_back(level.begin(), level.end());
  return result;
}

}  // namespace paddle_infer

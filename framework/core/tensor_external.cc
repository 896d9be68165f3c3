// The parts of Tensor that deal with memory of a device or of the host program.

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "paddle_ops/framework/core/tensor.h"
#include "paddle_ops/platform/allocator.h"
#include "paddle_ops/platform/back_end.h"

namespace paddle_ops {

// On a device its `capacity` is 0, so that no tensor on the host takes it for
// its own memory.
struct Tensor::ExternalBuffer : Buffer {
  std::shared_ptr<const void> owner;
  // These are set if the memory came from a stream, and goes back to it.
  std::shared_ptr<StreamDevice> device;
  void* allocation = nullptr;
  size_t device_capacity = 0;
};

Tensor Tensor::Sharing(DType dtype, const Shape& shape, const void* elements,
                       std::shared_ptr<const void> owner, Place place) {
  Tensor tensor = Borrowing(dtype, shape, elements);
  if (tensor.numel() == 0) return tensor;
  tensor.buffer_ = new ExternalBuffer{
      {.references = 1, .is_external = true, .is_read_only = true},
      std::move(owner)};
  tensor.place_ = place;
  return tensor;
}

void Tensor::TakeLoan(void* data, size_t capacity) {
  *this = Tensor();
  buffer_ = new ExternalBuffer{
      {.references = 1, .capacity = capacity, .is_external = true}};
  data_ = data;
}

void Tensor::Allocate(const TensorMeta& meta, StreamDevice& device) {
  const auto* old = IsExclusive() && buffer_->is_external
                        ? static_cast<ExternalBuffer*>(buffer_)
                        : nullptr;
  // A copy, since `meta` may be this tensor.
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const TensorMeta wanted = meta;
  if (old == nullptr || old->device.get() != &device ||
      old->allocation != data_ || old->device_capacity < wanted.bytes()) {
    *this = Tensor();
    std::unique_ptr<ExternalBuffer> buffer(
        new ExternalBuffer{{.references = 1, .is_external = true}});
    buffer->device = device.shared_from_this();
    buffer->device_capacity = std::max<size_t>(wanted.bytes(), 1);
    data_ = buffer->allocation = device.Allocate(buffer->device_capacity);
    buffer_ = buffer.release();
  }
  TensorMeta::operator=(wanted);
  place_ = device.place();
}

void Tensor::TakePart(const TensorMeta& meta, const Tensor& whole,
                      size_t offset) {
  *this = whole;
  TensorMeta::operator=(meta);
  place_ = whole.place_;
  data_ = static_cast<std::byte*>(data_) + offset;
}

void Tensor::FreeExternal(Buffer* buffer) {
  const std::unique_ptr<ExternalBuffer> own(
      static_cast<ExternalBuffer*>(buffer));
  if (own->device) own->device->Free(own->allocation);
}

void Tensor::TransferTo(void* to, StreamDevice* device) const {
  if (numel_ == 0) return;
  if (place_.is_cpu()) {
    if (device != nullptr) return device->Upload(to, data_, bytes());
    std::memcpy(to, data_, bytes());
    return;
  }
  // The host's own memory on a device belongs to none of our streams.
  const std::shared_ptr<StreamDevice>& owner =
      static_cast<ExternalBuffer*>(buffer_)->device;
  if (device == nullptr)
    return (owner ? owner : OpenStream(place_, false))
        ->Download(to, data_, bytes());
  if (place_ != device->place()) return ToHost().TransferTo(to, device);
  if (!owner || owner.get() == device) return device->Copy(to, data_, bytes());
  device->WaitFor(*owner);
  device->Copy(to, data_, bytes());
  // The owner may free or overwrite the source as soon as this returns.
  owner->WaitFor(*device);
}

Tensor Tensor::ToHost() const {
  if (place_.is_cpu() || !has_value()) return *this;
  Tensor copy;
  copy.CopyFrom(*this);
  return copy;
}

}  // namespace paddle_ops

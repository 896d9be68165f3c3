// The parts of Tensor that deal with a device's memory.

#include <algorithm>
#include <cstring>
#include <memory>

#include "paddle_ops/framework/core/tensor.h"
#include "paddle_ops/platform/allocator.h"
#include "paddle_ops/platform/back_end.h"

namespace paddle_ops {

// Its `capacity` is 0, so that no tensor on the host takes it for its own
// memory.
struct Tensor::DeviceBuffer : Buffer {
  std::shared_ptr<StreamDevice> owner;
  size_t device_capacity;
};

void Tensor::Allocate(const TensorMeta& meta, StreamDevice& device) {
  const auto* old = IsExclusive() && buffer_->on_device
                        ? static_cast<DeviceBuffer*>(buffer_)
                        : nullptr;
  // A copy, since `meta` may be this tensor.
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const TensorMeta wanted = meta;
  if (old == nullptr || old->owner.get() != &device ||
      old->device_capacity < wanted.bytes()) {
    *this = Tensor();
    std::unique_ptr<DeviceBuffer> buffer(
        new DeviceBuffer{{1, 0, true},
                         device.shared_from_this(),
                         std::max(AlignUp(wanted.bytes()), kAlignment)});
    data_ = device.Allocate(buffer->device_capacity);
    buffer_ = buffer.release();
  }
  TensorMeta::operator=(wanted);
  place_ = device.place();
}

void Tensor::FreeOnDevice(Buffer* buffer, void* data) {
  const std::unique_ptr<DeviceBuffer> own(static_cast<DeviceBuffer*>(buffer));
  own->owner->Free(data);
}

void Tensor::TransferTo(void* to, StreamDevice* device) const {
  if (numel_ == 0) return;
  if (place_.is_cpu()) {
    if (device != nullptr) return device->Upload(to, data_, bytes());
    std::memcpy(to, data_, bytes());
    return;
  }
  StreamDevice& owner = *static_cast<DeviceBuffer*>(buffer_)->owner;
  if (device == nullptr) return owner.Download(to, data_, bytes());
  if (owner.place() != device->place()) return ToHost().TransferTo(to, device);
  if (&owner == device) return device->Copy(to, data_, bytes());
  device->WaitFor(owner);
  device->Copy(to, data_, bytes());
  // The owner may free or overwrite the source as soon as this returns.
  owner.WaitFor(*device);
}

Tensor Tensor::ToHost() const {
  if (place_.is_cpu() || !has_value()) return *this;
  Tensor copy;
  copy.CopyFrom(*this);
  return copy;
}

}  // namespace paddle_ops

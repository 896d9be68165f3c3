// Places other than the CPU.

#ifndef PADDLE_OPS_PLATFORM_BACK_END_H_
#define PADDLE_OPS_PLATFORM_BACK_END_H_

#include <memory>
#include <string>

#include "paddle_ops/platform/device.h"
#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/place.h"

namespace paddle_ops {

// A device with memory of its own and one stream: its calls return at once, and
// take effect in order. One task computes on it, but Free(), Download(),
// Synchronize() and WaitFor() may come from any thread.
class PADDLE_OPS_API StreamDevice
    : public Device,
      public std::enable_shared_from_this<StreamDevice> {
 public:
  // Throws kResourceExhausted.
  virtual void* Allocate(size_t bytes) = 0;
  virtual void Free(void* data) noexcept = 0;
  // The host's bytes may change as soon as this returns.
  virtual void Upload(void* to, const void* from, size_t bytes) = 0;
  // These two wait for the stream.
  virtual void Download(void* to, const void* from, size_t bytes) = 0;
  virtual void Synchronize() = 0;
  // Gives freed memory back to other processes.
  virtual void Trim() {}
  // Later work here starts after the work that `other`, of the same kind, has
  // now.
  virtual void WaitFor(StreamDevice& other) = 0;
  // The same for a stream that the host made, as its own handle.
  virtual void WaitForHostStream(void* stream) = 0;
};

// Thread-safe. The first two functions throw kUnavailable with the cause.
class PADDLE_OPS_API BackEnd {
 public:
  virtual int DeviceCount() const = 0;
  virtual std::shared_ptr<StreamDevice> Open(int index,
                                             bool allow_tf32) const = 0;
  // Waits for every stream of that device, the host's too. A failure is left
  // for the next run to report.
  virtual void WaitForAllStreams(int index) const = 0;

 protected:
  ~BackEnd() = default;
};

// Throws kUnavailable with the cause.
PADDLE_OPS_API const BackEnd& BackEndFor(PlaceKind kind);
// Serves PlaceKind::kCustom from now on. It is borrowed.
PADDLE_OPS_API void SetCustomBackEnd(const BackEnd& back_end);
// Also checks the index.
std::shared_ptr<StreamDevice> OpenStream(Place place, bool allow_tf32);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_BACK_END_H_

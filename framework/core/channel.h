#ifndef PADDLE_OPS_FRAMEWORK_CORE_CHANNEL_H_
#define PADDLE_OPS_FRAMEWORK_CORE_CHANNEL_H_

#include <cstdint>
#include <memory>

#include "paddle_ops/framework/core/var_kind.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

class ChannelState;
class Variable;

// A handle to a typed FIFO; copies refer to the same one. Blocked senders and
// receivers are served in arrival order. Calls may come from any thread.
//
// While the host has a handle, a program that waits on the channel is not
// deadlocked. To keep one that it has received, it copies the Channel and not
// the Variable. A channel closes when its last handle and variable are gone.
class PADDLE_OPS_API Channel {
 public:
  // Has no channel: everything but has_value() throws.
  Channel() = default;
  // Capacity 0 is a rendezvous. Room is allocated only as it is used.
  explicit Channel(VarKind element_kind, int64_t capacity = 0);

  Channel(const Channel& other);
  Channel(Channel&& other) noexcept;
  Channel& operator=(Channel other) noexcept;
  ~Channel();

  bool has_value() const { return state_ != nullptr; }
  VarKind element_kind() const;
  int64_t capacity() const;
  // How many values are buffered.
  int64_t size() const;
  bool closed() const;

  // Blocks until the value is taken or buffered. Throws kChannelClosed if the
  // channel is or becomes closed, and kInvalidArgument for another kind.
  void Send(Variable value) const;
  // Blocks until there is a value. Returns false, leaving `value` as it was,
  // once the channel is closed and drained. Throws if `value` already holds
  // another kind.
  bool Receive(Variable& value) const;
  // Wakes every blocked call. Closing again does nothing.
  void Close() const;

 private:
  friend class ChannelState;

  enum class Holder : uint8_t { kObserver, kProgram, kHost };

  Channel(std::shared_ptr<ChannelState> state, Holder holder);

  std::shared_ptr<ChannelState> state_;
  Holder holder_ = Holder::kObserver;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_CHANNEL_H_

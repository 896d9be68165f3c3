// The queue behind a Channel, as the executor and the channel operators use it.

#ifndef PADDLE_OPS_FRAMEWORK_CORE_CHANNEL_STATE_H_
#define PADDLE_OPS_FRAMEWORK_CORE_CHANNEL_STATE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "paddle_ops/framework/core/channel.h"
#include "paddle_ops/framework/core/value_queue.h"
#include "paddle_ops/framework/core/variable.h"
#include "paddle_ops/framework/core/waiter.h"
#include "paddle_ops/platform/spin.h"

namespace paddle_ops {

// One arm of a select. `value` is moved from if it is sent, and assigned if it
// is received.
struct SelectCase {
  ChannelState* channel = nullptr;
  bool is_send = false;
  Variable* value = nullptr;
};

// Thread-safe. In every call a null WaitContext means that the host is calling.
class ChannelState : public std::enable_shared_from_this<ChannelState> {
 public:
  static constexpr int kNoCase = -1;

  static std::shared_ptr<ChannelState> Create(VarKind element_kind,
                                              int64_t capacity);

  // Throws unless `number` is one of the 11 kinds that a channel can carry.
  static VarKind ElementKindFromNumber(int64_t number);
  // Throws if the handle is empty.
  static ChannelState& Of(const Channel& channel) {
    Require(channel.has_value(), "the channel was never created");
    return *channel.state_;
  }
  // Handles that do not count as the host's. An observer does not keep the
  // channel open either.
  static Channel ProgramHandle(const Channel& channel) {
    return {channel.state_, Channel::Holder::kProgram};
  }
  static Channel ObserverHandle(const Channel& channel) {
    return {channel.state_, Channel::Holder::kObserver};
  }

  VarKind element_kind() const { return element_kind_; }
  int64_t capacity() const { return capacity_; }
  int64_t size();
  bool closed();
  PADDLE_OPS_API int64_t blocked_calls();
  // Throws unless a variable of this kind can take an element.
  void CheckDestination(VarKind kind) const;

  void Send(Variable& value, WaitContext* context);
  bool Receive(Variable& value, WaitContext* context);
  void Close();
  // Completes the first case that can proceed and returns its index. If none
  // can, it waits or returns kNoCase. A receive on a closed, drained channel
  // never can; a send on a closed one throws.
  static int Select(std::span<const SelectCase> cases, bool wait,
                    WaitContext* context);

  // Whether the host has a handle, or can get one by receiving.
  bool IsWithinHostsReach();

 private:
  friend class Channel;

  // A waiter's place in one queue.
  struct Ticket {
    Waiter* waiter = nullptr;
    Parcel parcel;
    int index = 0;
    bool is_host = false;
    bool transferred = false;
    bool queued = false;
    Ticket* previous = nullptr;
    Ticket* next = nullptr;
  };
  class TicketQueue {
   public:
    void Push(Ticket& ticket);
    void Remove(Ticket& ticket);
    // Removes tickets until it has claimed one's waiter.
    Ticket* ClaimOldest();
    int64_t size() const;

   private:
    Ticket* first_ = nullptr;
    Ticket* last_ = nullptr;
  };
  enum class Attempt { kDone, kWouldBlock, kClosed };

  ChannelState(VarKind element_kind, int64_t capacity);
  // It does not recurse, however long a chain of channels buffer each other.
  static void Destroy(ChannelState* state);

  void AddHolder(Channel::Holder holder);
  void RemoveHolder(Channel::Holder holder);
  Parcel PrepareToSend(Variable& value);
  // A channel that the host receives becomes the host's.
  void HandOver(const Parcel& parcel, bool to_host) const;
  // These need the lock, and may set `peer` to a waiter that must be woken.
  Attempt TrySend(const Parcel& parcel, Waiter*& peer);
  Attempt TryReceive(Parcel& parcel, bool is_host, Waiter*& peer);
  // These return whether the value crossed, as opposed to the channel being
  // closed. The second needs the lock, and releases it.
  bool Transfer(bool is_send, Parcel& parcel, WaitContext* context);
  bool TransferLater(bool is_send, Parcel& parcel, WaitContext* context);

  const VarKind element_kind_;
  const int64_t capacity_;
  std::atomic<int64_t> holders_{0};
  std::atomic<int64_t> host_holders_{0};
  ChannelState* next_to_destroy_ = nullptr;

  alignas(64) SpinLock lock_;
  bool closed_ = false;

  TicketQueue senders_;
  TicketQueue receivers_;
  // All that a transfer writes, up to the buffer's counters, is in one cache
  // line.
  ValueQueue buffer_;
  // Channels that this one has been sent over.
  std::vector<std::weak_ptr<ChannelState>> carriers_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_CHANNEL_STATE_H_

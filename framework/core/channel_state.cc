#include "paddle_ops/framework/core/channel_state.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace paddle_ops {
namespace {

using enum VarKind;
constexpr std::array kElementKinds = {
    kBool,         kInt32,     kInt64,       kFloat32, kFloat64, kTensor,
    kSelectedRows, kRankTable, kTensorArray, kReader,  kChannel};

[[noreturn]] void FailClosed() {
  Fail(ErrorCode::kChannelClosed, "cannot send on a closed channel");
}

// A call that went on as soon as the peer had served it would find the buffer
// full or empty again, and the two cores would trade every value.
void LetPeerRunAhead(int64_t capacity) {
  constexpr std::chrono::nanoseconds kTimePerValue{20};
  if (capacity < 16) return;
  const auto end = std::chrono::steady_clock::now() +
                   std::min<int64_t>(capacity, 128) * kTimePerValue;
  while (std::chrono::steady_clock::now() < end) CpuRelax();
}

void Wait(Waiter& waiter, std::span<ChannelState* const> channels,
          WaitContext* context) {
  if (context != nullptr) {
    context->Wait(waiter, channels);
  } else if (!waiter.Spin() && waiter.Park(nullptr)) {
    while (!waiter.Sleep()) {
    }
  }
}

}  // namespace

void ChannelState::TicketQueue::Push(Ticket& ticket) {
  ticket.queued = true;
  ticket.previous = last_;
  (last_ != nullptr ? last_->next : first_) = &ticket;
  last_ = &ticket;
}

void ChannelState::TicketQueue::Remove(Ticket& ticket) {
  // The lock would do, but a write that comes first takes the waiter's cache
  // line once instead of twice.
  if (!std::atomic_ref(ticket.queued).exchange(false)) return;
  (ticket.previous != nullptr ? ticket.previous->next : first_) = ticket.next;
  (ticket.next != nullptr ? ticket.next->previous : last_) = ticket.previous;
}

ChannelState::Ticket* ChannelState::TicketQueue::ClaimOldest() {
  while (Ticket* ticket = first_) {
    Remove(*ticket);
    if (ticket->waiter->Claim(ticket->index)) return ticket;
  }
  return nullptr;
}

int64_t ChannelState::TicketQueue::size() const {
  int64_t count = 0;
  for (const Ticket* ticket = first_; ticket != nullptr; ticket = ticket->next)
    ++count;
  return count;
}

ChannelState::ChannelState(VarKind element_kind, int64_t capacity)
    : element_kind_(ElementKindFromNumber(static_cast<int64_t>(element_kind))),
      capacity_(capacity) {
  Require(capacity >= 0, "a channel's capacity cannot be negative, but is ",
          capacity);
}

std::shared_ptr<ChannelState> ChannelState::Create(VarKind element_kind,
                                                   int64_t capacity) {
  return {new ChannelState(element_kind, capacity), Destroy};
}

void ChannelState::Destroy(ChannelState* state) {
  thread_local ChannelState* pending = nullptr;
  thread_local bool destroying = false;
  state->next_to_destroy_ = std::exchange(pending, state);
  if (std::exchange(destroying, true)) return;
  while (pending != nullptr)
    delete std::exchange(pending, pending->next_to_destroy_);
  destroying = false;
}

VarKind ChannelState::ElementKindFromNumber(int64_t number) {
  for (const VarKind kind : kElementKinds) {
    if (static_cast<int64_t>(kind) == number) return kind;
  }
  std::vector<std::string> valid;
  valid.reserve(kElementKinds.size());
  for (const VarKind kind : kElementKinds)
    valid.push_back(StrCat(static_cast<int>(kind), " ", kind));
  Fail(ErrorCode::kInvalidArgument, "a channel cannot carry kind ", number,
       "; the valid kinds are ", StrJoin(valid));
}

int64_t ChannelState::size() {
  const std::lock_guard lock(lock_);
  return buffer_.size();
}

bool ChannelState::closed() {
  const std::lock_guard lock(lock_);
  return closed_;
}

int64_t ChannelState::blocked_calls() {
  const std::lock_guard lock(lock_);
  return senders_.size() + receivers_.size();
}

void ChannelState::CheckDestination(VarKind kind) const {
  Require(kind == kNone || kind == element_kind_,
          "cannot receive from a channel of ", element_kind_,
          " into a variable that holds ", kind);
}

Parcel ChannelState::PrepareToSend(Variable& value) {
  const VarKind kind = value.kind();
  Require(kind == element_kind_, "cannot send ", kind, " on a channel of ",
          element_kind_);
  const Channel* handle = CarriesHandles() ? HandleIn(value) : nullptr;
  if (handle == nullptr) return Parcel::From(kind, value);
  ChannelState& cargo = Of(*handle);
  const std::lock_guard lock(cargo.lock_);
  std::erase_if(cargo.carriers_,
                [this](const std::weak_ptr<ChannelState>& carrier) {
                  return carrier.expired() || carrier.lock().get() == this;
                });
  cargo.carriers_.push_back(weak_from_this());
  return {&value};
}

void ChannelState::HandOver(const Parcel& parcel) const {
  if (CarriesHandles()) SetHolder(*parcel.variable, Channel::Holder::kHost);
}

// The steps of a transfer are inlined, since calls were a fifth of its time.
[[gnu::always_inline]] inline void ChannelState::Buffer(const Parcel& parcel) {
  if (CarriesHandles()) SetHolder(*parcel.variable, Channel::Holder::kCarrier);
  buffer_.Push(parcel);
}

[[gnu::always_inline]] inline ChannelState::Attempt ChannelState::TrySend(
    const Parcel& parcel, Waiter*& peer) {
  if (closed_) return Attempt::kClosed;
  if (Ticket* receiver = receivers_.ClaimOldest()) {
    parcel.MoveTo(receiver->parcel);
    HandOver(receiver->parcel);
    receiver->transferred = true;
    peer = receiver->waiter;
    return Attempt::kDone;
  }
  if (buffer_.size() >= capacity_) return Attempt::kWouldBlock;
  Buffer(parcel);
  return Attempt::kDone;
}

[[gnu::always_inline]] inline ChannelState::Attempt ChannelState::TryReceive(
    Parcel& parcel, Waiter*& peer) {
  Ticket* sender = senders_.ClaimOldest();
  if (buffer_.size() > 0) {
    buffer_.Pop(parcel);
    if (sender != nullptr) Buffer(sender->parcel);
  } else if (sender != nullptr) {
    sender->parcel.MoveTo(parcel);
  } else {
    return closed_ ? Attempt::kClosed : Attempt::kWouldBlock;
  }
  HandOver(parcel);
  if (sender != nullptr) {
    sender->transferred = true;
    peer = sender->waiter;
  }
  return Attempt::kDone;
}

[[gnu::always_inline]] inline bool ChannelState::Transfer(
    bool is_send, Parcel& parcel, WaitContext* context) {
  std::unique_lock lock(lock_);
  Waiter* peer = nullptr;
  const Attempt attempt =
      is_send ? TrySend(parcel, peer) : TryReceive(parcel, peer);
  if (attempt == Attempt::kWouldBlock) {
    lock.release();
    return TransferLater(is_send, parcel, context);
  }
  lock.unlock();
  if (peer != nullptr) peer->Wake();
  return attempt == Attempt::kDone;
}

bool ChannelState::TransferLater(bool is_send, Parcel& parcel,
                                 WaitContext* context) {
  std::unique_lock lock(lock_, std::adopt_lock);
  // All that the peer touches shares one cache line.
  struct alignas(64) {
    Waiter waiter;
    Ticket ticket;
  } call;
  static_assert(sizeof(call) == 64);
  call.ticket = {.waiter = &call.waiter, .parcel = parcel};
  TicketQueue& queue = is_send ? senders_ : receivers_;
  queue.Push(call.ticket);
  // From the unlock on, a host's call touches nothing of the channel, which
  // another thread may destroy meanwhile.
  const int64_t capacity = capacity_;
  lock.unlock();
  LetPeerRunAhead(capacity);
  Wait(call.waiter, std::array{this}, context);
  if (context != nullptr && call.waiter.outcome() == Waiter::kInterrupted) {
    lock.lock();
    queue.Remove(call.ticket);
    lock.unlock();
    context->ThrowInterrupted();
  }
  parcel = call.ticket.parcel;
  return call.ticket.transferred;
}

void ChannelState::Send(Variable& value, WaitContext* context) {
  if (IsScalar(element_kind_) && value.kind() == element_kind_) {
    Parcel parcel = Parcel::From(element_kind_, value);
    if (!Transfer(true, parcel, context)) FailClosed();
    return;
  }
  Parcel parcel = PrepareToSend(value);
  if (!Transfer(true, parcel, context)) FailClosed();
}

bool ChannelState::Receive(Variable& value, WaitContext* context) {
  const VarKind kind = element_kind_;
  if (IsScalar(kind)) {
    Parcel parcel;
    if (!Transfer(false, parcel, context)) return false;
    parcel.Unpack(kind, value);
    return true;
  }
  // The old value is destroyed here, not under the lock: it may be a channel.
  Variable received;
  Parcel parcel{&received};
  if (!Transfer(false, parcel, context)) return false;
  Adopt(received);
  value = std::move(received);
  return true;
}

void ChannelState::Close() {
  const std::lock_guard lock(lock_);
  closed_ = true;
  for (TicketQueue* queue : {&senders_, &receivers_}) {
    while (Ticket* ticket = queue->ClaimOldest()) ticket->waiter->Wake();
  }
}

int ChannelState::Select(std::span<const SelectCase> cases, bool wait,
                         WaitContext* context) {
  std::vector<ChannelState*> channels;
  std::vector<Parcel> parcels;
  for (const SelectCase& arm : cases) {
    parcels.push_back(
        arm.is_send ? arm.channel->PrepareToSend(*arm.value)
                    : Parcel::For(arm.channel->element_kind_, *arm.value));
    channels.push_back(arm.channel);
  }
  // Locking in address order keeps two selects from deadlocking.
  std::sort(channels.begin(), channels.end(), std::less<>());
  channels.erase(std::unique(channels.begin(), channels.end()), channels.end());
  const auto queue_of = [](const SelectCase& arm) -> TicketQueue& {
    return arm.is_send ? arm.channel->senders_ : arm.channel->receivers_;
  };
  const auto finish = [&](int index, const Parcel& parcel) {
    const SelectCase& arm = cases[index];
    if (arm.is_send) return index;
    parcel.Unpack(arm.channel->element_kind_, *arm.value);
    Adopt(*arm.value);
    return index;
  };
  const int count = static_cast<int>(cases.size());
  while (true) {
    std::vector<Ticket> tickets(wait ? count : 0);
    std::vector<std::unique_lock<SpinLock>> locks;
    locks.reserve(channels.size());
    for (ChannelState* channel : channels) locks.emplace_back(channel->lock_);
    for (int i = 0; i < count; ++i) {
      const SelectCase& arm = cases[i];
      Waiter* peer = nullptr;
      const Attempt attempt = arm.is_send
                                  ? arm.channel->TrySend(parcels[i], peer)
                                  : arm.channel->TryReceive(parcels[i], peer);
      if (attempt == Attempt::kClosed && arm.is_send) FailClosed();
      if (attempt != Attempt::kDone) continue;
      locks.clear();
      if (peer != nullptr) peer->Wake();
      return finish(i, parcels[i]);
    }
    if (!wait) return kNoCase;

    Waiter waiter;
    std::vector<ChannelState*> open;
    open.reserve(count);
    for (int i = 0; i < count; ++i) {
      if (cases[i].channel->closed_) continue;
      tickets[i] = {&waiter, parcels[i], i};
      queue_of(cases[i]).Push(tickets[i]);
      open.push_back(cases[i].channel);
    }
    locks.clear();
    Wait(waiter, open, context);
    for (int i = 0; i < count; ++i) {
      const std::lock_guard lock(cases[i].channel->lock_);
      queue_of(cases[i]).Remove(tickets[i]);
    }
    const int outcome = waiter.outcome();
    if (context != nullptr && outcome == Waiter::kInterrupted)
      context->ThrowInterrupted();
    if (tickets[outcome].transferred)
      return finish(outcome, tickets[outcome].parcel);
  }
}

}  // namespace paddle_ops

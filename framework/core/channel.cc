#include "paddle_ops/framework/core/channel.h"

#include <cstdint>
#include <memory>
#include <utility>

#include "paddle_ops/framework/core/channel_state.h"
#include "paddle_ops/framework/core/variable.h"

namespace paddle_ops {

Channel::Channel(VarKind element_kind, int64_t capacity)
    : Channel(ChannelState::Create(element_kind, capacity), Holder::kHost) {}

Channel::Channel(std::shared_ptr<ChannelState> state, Holder holder)
    : state_(std::move(state)), holder_(holder) {
  if (state_) state_->AddHolder(holder_);
}

Channel::Channel(const Channel& other) : Channel(other.state_, Holder::kHost) {}

Channel::Channel(Channel&& other) noexcept
    : state_(std::move(other.state_)), holder_(other.holder_) {}

Channel& Channel::operator=(Channel other) noexcept {
  std::swap(state_, other.state_);
  std::swap(holder_, other.holder_);
  return *this;
}

Channel::~Channel() {
  if (state_) state_->RemoveHolder(holder_);
}

VarKind Channel::element_kind() const {
  return ChannelState::Of(*this).element_kind();
}
int64_t Channel::capacity() const { return ChannelState::Of(*this).capacity(); }
int64_t Channel::size() const { return ChannelState::Of(*this).size(); }
bool Channel::closed() const { return ChannelState::Of(*this).closed(); }

void Channel::Send(Variable value) const {
  ChannelState::Of(*this).Send(value, nullptr);
}

bool Channel::Receive(Variable& value) const {
  ChannelState& state = ChannelState::Of(*this);
  state.CheckDestination(value.kind());
  if (!state.Receive(value, nullptr)) return false;
  if (const auto* tensor = value.GetIf<Tensor>();
      tensor != nullptr && !tensor->place().is_cpu())
    value = tensor->ToHost();
  return true;
}

void Channel::Close() const { ChannelState::Of(*this).Close(); }

}  // namespace paddle_ops

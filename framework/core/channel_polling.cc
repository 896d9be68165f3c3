#include "paddle_ops/framework/core/channel_polling.h"

#include <chrono>
#include <span>

#include "paddle_ops/framework/core/channel_state.h"

namespace paddle_ops {
namespace {

constexpr std::chrono::milliseconds kPollInterval{20};

class PolledWait final : public WaitContext {
 public:
  explicit PolledWait(FunctionRef<bool()> keeps_waiting)
      : keeps_waiting_(keeps_waiting) {}

  void Wait(Waiter& waiter, std::span<ChannelState* const>) noexcept override {
    if (waiter.Spin() || !waiter.Park(nullptr)) return;
    while (!waiter.Sleep(kPollInterval)) {
      if (keeps_waiting_()) continue;
      if (waiter.Claim(Waiter::kInterrupted)) return;
      // A peer has claimed the waiter, and is about to wake it.
      while (!waiter.Sleep()) {
      }
      return;
    }
  }
  [[noreturn]] void ThrowInterrupted() override {
    Fail(ErrorCode::kCancelled, "the wait on the channel was given up");
  }

 private:
  FunctionRef<bool()> keeps_waiting_;
};

}  // namespace

void SendWhile(const Channel& channel, Variable value,
               FunctionRef<bool()> keeps_waiting) {
  PolledWait wait(keeps_waiting);
  ChannelState::Of(channel).Send(value, &wait);
}

bool ReceiveWhile(const Channel& channel, Variable& value,
                  FunctionRef<bool()> keeps_waiting) {
  ChannelState& state = ChannelState::Of(channel);
  state.CheckDestination(value.kind());
  PolledWait wait(keeps_waiting);
  if (!state.Receive(value, &wait)) return false;
  if (const auto* tensor = value.GetIf<Tensor>()) value = tensor->ToHost();
  return true;
}

}  // namespace paddle_ops

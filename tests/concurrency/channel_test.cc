#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "paddle_ops/framework/core/channel_state.h"
#include "tests/support/support.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;

int32_t Take(const Channel& channel) {
  Variable value;
  return channel.Receive(value) ? value.Get<int32_t>() : -1;
}

bool TrySend(const Channel& channel, int32_t value) {
  return !Throws([&] { channel.Send(value); }, {"closed"},
                 ErrorCode::kChannelClosed);
}

// Starts `count` calls, and returns once all but `finishing` of them are
// blocked.
std::vector<std::future<int>> StartCalls(const Channel& channel, int count,
                                         int finishing,
                                         std::function<int(int)> call) {
  std::vector<std::future<int>> results;
  for (int i = 0; i < count; ++i) {
    const int64_t blocked = ChannelState::Of(channel).blocked_calls();
    results.push_back(std::async(std::launch::async, call, i));
    if (i < finishing) results.back().wait();
    while (i >= finishing &&
           ChannelState::Of(channel).blocked_calls() == blocked)
      std::this_thread::yield();
  }
  return results;
}

std::vector<int> Results(std::vector<std::future<int>>& calls) {
  std::vector<int> results;
  for (auto& call : calls) results.push_back(call.get());
  return results;
}

TEST(Channel, ReadsItsCapacityBack) {
  EXPECT_EQ(Channel(VarKind::kInt32, 10).capacity(), 10);
  EXPECT_EQ(Channel(VarKind::kInt32).capacity(), 0);
}

TEST(Channel, DoesNotAllocateItsCapacityUpFront) {
  const Channel channel(VarKind::kInt32, int64_t{1} << 60);
  channel.Send(7);
  EXPECT_EQ(Take(channel), 7);
}

TEST(Channel, BuffersInOrderWhileItsRingWrapsAndGrows) {
  const Channel channel(VarKind::kInt32, 10);
  int sent = 0;
  int taken = 0;
  for (const int burst : {3, 4, 7, 10}) {
    while (sent < taken + burst) channel.Send(sent++);
    EXPECT_EQ(channel.size(), burst);
    for (int i = 0; i < 2; ++i) EXPECT_EQ(Take(channel), taken++);
  }
  while (taken < sent) EXPECT_EQ(Take(channel), taken++);
}

TEST(Channel, KeepsOrderAcrossThreads) {
  for (const auto& [capacity, count] :
       {std::pair(0, 20), {10, 5}, {10, 10}, {10, 20}}) {
    const Channel channel(VarKind::kInt32, capacity);
    const std::jthread sender([&, total = count] {
      for (int i = 0; i < total; ++i) channel.Send(i);
    });
    for (int i = 0; i < count; ++i) EXPECT_EQ(Take(channel), i);
  }
}

TEST(Channel, RefusesSendsAndLeavesTheDestinationAloneOnceClosed) {
  for (const int capacity : {0, 10}) {
    const Channel channel(VarKind::kInt32, capacity);
    const std::jthread sender([&] { channel.Send(5); });
    EXPECT_EQ(Take(channel), 5);
    channel.Close();
    channel.Close();
    EXPECT_FALSE(TrySend(channel, 6));
    Variable kept = 9;
    EXPECT_FALSE(channel.Receive(kept));
    EXPECT_EQ(kept.Get<int32_t>(), 9);
  }
}

TEST(Channel, DrainsAfterClose) {
  const Channel channel(VarKind::kInt32, 10);
  for (int i = 0; i < 10; ++i) channel.Send(i);
  for (int i = 0; i < 13; ++i) {
    if (i == 5) channel.Close();
    EXPECT_EQ(Take(channel), i < 10 ? i : -1);
  }
}

TEST(Channel, BlocksWhenFullAndFailsTheRestOnClose) {
  const Channel channel(VarKind::kInt32, 10);
  auto calls = StartCalls(channel, 1, 0, [&](int) {
    int delivered = 0;
    for (int i = 0; i < 20; ++i) delivered += TrySend(channel, i) ? 1 : 0;
    return delivered;
  });
  channel.Close();
  EXPECT_THAT(Results(calls), ElementsAre(10));
}

TEST(Channel, CloseAndDestructionReleaseBlockedCalls) {
  for (const bool destroys : {false, true}) {
    for (const int capacity : {0, 1}) {
      for (const bool sends : {false, true}) {
        auto channel = std::make_unique<Channel>(VarKind::kInt32, capacity);
        const Channel& handle = *channel;
        auto calls = StartCalls(handle, 5, sends ? capacity : 0, [&](int i) {
          return sends ? int{TrySend(handle, i)} : Take(handle) + 1;
        });
        destroys ? channel.reset() : channel->Close();
        EXPECT_THAT(Results(calls),
                    ElementsAre(sends ? capacity : 0, 0, 0, 0, 0));
      }
    }
  }
}

TEST(Channel, ServesBlockedCallsInArrivalOrder) {
  for (const int capacity : {0, 2}) {
    const Channel channel(VarKind::kInt32, capacity);
    auto receivers =
        StartCalls(channel, 4, 0, [&](int) { return Take(channel); });
    for (int i = 0; i < 4; ++i) channel.Send(i);
    EXPECT_THAT(Results(receivers), ElementsAre(0, 1, 2, 3));
    auto senders = StartCalls(channel, 5, capacity,
                              [&](int i) { return int{TrySend(channel, i)}; });
    for (int i = 0; i < 5; ++i) EXPECT_EQ(Take(channel), i);
  }
}

TEST(Channel, RendezvousKeepsAnUnmatchedSendBlocked) {
  const Channel channel(VarKind::kInt32);
  auto sender = std::async(std::launch::async, [&] {
    int delivered = 0;
    while (delivered < 4 && TrySend(channel, delivered)) ++delivered;
    return delivered;
  });
  for (int i = 0; i < 3; ++i) EXPECT_EQ(Take(channel), i);
  while (ChannelState::Of(channel).blocked_calls() == 0)
    std::this_thread::yield();
  channel.Close();
  EXPECT_EQ(sender.get(), 3);
}

TEST(Channel, RendezvousKeepsAnUnmatchedReceiveBlocked) {
  const Channel channel(VarKind::kInt32);
  std::atomic<int> sum = 0;
  std::jthread receiver([&] {
    for (int i = 0; i < 8; ++i) sum += Take(channel);
  });
  for (int i = 0; i < 5; ++i) channel.Send(i);
  while (ChannelState::Of(channel).blocked_calls() == 0)
    std::this_thread::yield();
  EXPECT_EQ(sum, 10);
  for (int i = 5; i < 8; ++i) channel.Send(i);
  receiver.join();
  EXPECT_EQ(sum, 28);
}

TEST(Channel, AnEmptyHandleSaysSoAndAClosedOneIsNotEmpty) {
  Channel channel;
  EXPECT_FALSE(channel.has_value());
  EXPECT_TRUE(Throws([&] { channel.Send(1); }, {"never created"}));
  EXPECT_TRUE(Throws([&] { Take(channel); }, {"never created"}));
  EXPECT_TRUE(Throws([&] { channel.element_kind(); }, {"never created"}));
  channel = Channel(VarKind::kInt32);
  channel.Close();
  EXPECT_TRUE(channel.has_value());
}

TEST(Channel, RefusesAnotherKind) {
  const Channel channel(VarKind::kInt32, 1);
  EXPECT_TRUE(Throws([&] { channel.Send(1.5F); }, {"FP32", "INT32"}));
  channel.Send(1);
  Variable other = true;
  EXPECT_TRUE(Throws([&] { channel.Receive(other); }, {"BOOL", "INT32"}));
  EXPECT_EQ(Take(channel), 1);
}

TEST(Channel, SendersReceiversAndClosersRace) {
  const Channel channel(VarKind::kInt32, 10);
  std::atomic<int> balance = 0;
  std::vector<std::jthread> threads;
  for (int i = 0; i < 5; ++i) {
    threads.emplace_back([&] { balance += TrySend(channel, 1) ? 1 : 0; });
    threads.emplace_back([&] { balance -= Take(channel) == 1 ? 1 : 0; });
    threads.emplace_back([&] { channel.Close(); });
  }
  threads.clear();
  EXPECT_TRUE(channel.closed());
  EXPECT_EQ(balance, channel.size());
}

}  // namespace

}  // namespace paddle_ops

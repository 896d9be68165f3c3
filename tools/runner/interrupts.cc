#include "tools/runner/interrupts.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>

#include "tools/runner/system.h"

namespace paddle_ops::runner {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<Clock::time_point> first_signal = Clock::time_point::max();

// `timeout` and launchers send one request both to the process and to its
// group, so signals that come together count once.
void OnSignal(int number) {
  const Clock::time_point now = Clock::now();
  Clock::time_point first = Clock::time_point::max();
  if (first_signal.compare_exchange_strong(first, now) ||
      now - first < std::chrono::seconds(1))
    return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

Program SumOfVotes() {
  Program program;
  program.blocks[0].ops = {
      {"c_allreduce_sum", {{"X", {"votes"}}}, {{"Out", {"votes"}}}}};
  return program;
}

}  // namespace

Interrupts::Interrupts() : sum_(SumOfVotes(), {.threads = 1}) {
  CatchStopSignals(OnSignal);
}

bool Interrupts::Vote() {
  const bool is_asked = first_signal.load() != Clock::time_point::max();
  scope_.Var("votes") = Tensor::Of<int32_t>({1}, {is_asked ? 1 : 0});
  sum_.Run(scope_);
  return *scope_.Var("votes").Get<Tensor>().data<int32_t>() > 0;
}

}  // namespace paddle_ops::runner

// Prints the float32 GFLOP/s of one core on nothing but multiply-adds.
#include <algorithm>
#include <chrono>
#include <iostream>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tools/bench/fma_peak.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {

double Gigaflops() {
  constexpr int kChains = 12;
  constexpr int kSteps = 1'000'000;
  volatile float unknown = 0.5F;
  const Floats half = Splat(unknown);
  Floats chains[kChains];
  PADDLE_OPS_UNROLL
  for (Floats& chain : chains) chain = Splat(unknown);
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < kSteps; ++step) {
    PADDLE_OPS_UNROLL
    for (Floats& chain : chains) chain = hn::MulAdd(chain, half, half);
  }
  PADDLE_OPS_UNROLL
  for (const Floats chain : chains) unknown = hn::GetLane(chain);
  const std::chrono::duration<double, std::nano> time =
      std::chrono::steady_clock::now() - start;
  return 2.0 * kLanes * kChains * kSteps / time.count();
}

}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(Gigaflops);

double BestGigaflops() {
  double best = 0;
  for (int i = 0; i < 300; ++i)
    best = std::max(best, HWY_DYNAMIC_DISPATCH(Gigaflops)());
  return best;
}

}  // namespace paddle_ops::compute

int main() { std::cout << paddle_ops::compute::BestGigaflops() << '\n'; }
#endif  // HWY_ONCE

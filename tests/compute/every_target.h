#ifndef PADDLE_OPS_TESTS_COMPUTE_EVERY_TARGET_H_
#define PADDLE_OPS_TESTS_COMPUTE_EVERY_TARGET_H_

#include <hwy/targets.h>

#include <cstdint>
#include <random>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {

// Runs a test once for each SIMD target that was built and that this CPU has.
class EveryTarget : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  // Both ends included.
  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  std::vector<float> Values(int64_t count) {
    return RandomFloats({count}, random_).ToVector<float>();
  }
  static testing::AssertionResult Near(const std::vector<float>& got,
                                       const Reals& want, double tolerance) {
    return Matches(Tensor::Of({std::ssize(got)}, got).Cast(DType::kFloat64),
                   Tensor::Of({std::ssize(want)}, want), tolerance);
  }

  std::mt19937 random_{7};
  ThreadPool pool_{3};
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_COMPUTE_EVERY_TARGET_H_

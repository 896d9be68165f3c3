#ifndef PADDLE_OPS_TESTS_SUPPORT_CLONES_H_
#define PADDLE_OPS_TESTS_SUPPORT_CLONES_H_

#include <gtest/gtest.h>

#include <atomic>
#include <cstring>
#include <thread>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {

// Eight threads, each with a clone, must get the very bits that `original`
// does.
inline void ExpectClonesAgree(Predictor& original,
                              const std::vector<Tensor>& inputs, int runs) {
  constexpr int kThreads = 8;
  std::vector<Tensor> wanted;
  for (const Tensor& input : inputs) {
    original.SetInput("x", input);
    original.Run();
    wanted.push_back(original.Output(0));
  }
  std::atomic<int> same{0};
  std::vector<std::jthread> threads;
  while (threads.size() < kThreads) {
    threads.emplace_back([&, seed = threads.size()] {
      std::mt19937 random(seed);
      Predictor clone = original.Clone();
      for (int run = 0; run < runs / kThreads; ++run) {
        const size_t i = random() % inputs.size();
        clone.SetInput("x", inputs[i]);
        clone.Run();
        const Tensor& got = clone.Output(0);
        same +=
            got.shape() == wanted[i].shape() &&
            std::memcmp(got.raw_data(), wanted[i].raw_data(), got.bytes()) == 0;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(same, runs);
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_SUPPORT_CLONES_H_

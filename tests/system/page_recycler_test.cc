#include "paddle_ops/platform/page_recycler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <random>
#include <thread>
#include <vector>

#include "paddle_ops/platform/allocator.h"

namespace paddle_ops {

namespace {

TEST(PageRecycler, JoinsNeighboursAndUsesThemAgain) {
  constexpr size_t kBlock = 1 << 20;
  PageRecycler recycler;
  std::byte* blocks[4];
  for (std::byte*& block : blocks) block = recycler.Take(kBlock);
  for (const int i : {0, 2, 1}) recycler.Return(blocks[i], kBlock);
  EXPECT_EQ(recycler.Take(3 * kBlock), blocks[0]);
  recycler.Return(blocks[0], 4 * kBlock);
}

TEST(PageRecycler, BlocksNeverOverlapAndOutliveIt) {
  std::mt19937 random(1);
  std::vector<AlignedArray<char>> blocks(16);
  for (int round = 0; round < 3; ++round) {
    const PageRecycler recycler;
    for (int i = 0; i < 100; ++i) {
      const size_t index = random() % blocks.size();
      blocks[index] = AlignedArray<char>(1 + random() % 300'000);
      std::fill_n(blocks[index].data(), blocks[index].size(), index);
    }
  }
  EXPECT_EQ(PageRecycler::Current(), nullptr);
  const std::jthread other([&] {
    for (size_t i = 0; i < blocks.size(); ++i) {
      const AlignedArray<char> block = std::move(blocks[i]);
      EXPECT_EQ(std::count(block.data(), block.data() + block.size(), i),
                block.size());
    }
  });
}

}  // namespace

}  // namespace paddle_ops

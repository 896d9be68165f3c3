// What a device does once for each shape, and what it does in every run.

#include <cstdint>
#include <random>

#include "tests/support/test_device.h"

namespace paddle_ops {
namespace {

using stand_in::Counts;

class Preparation : public testing::Test {
 protected:
  Model Network() {
    return WithPorts(
        MainBlock(
            {Op("conv2d", "Input=x Filter=w", "Output=c",
                {{"paddings", Ints{0, 1, 0, 1}}}),
             Op("relu", "X=c", "Out=r"),
             Op("pool2d", "X=r", "Out=p",
                {{"ksize", Ints{2, 2}}, {"pooling_type", "avg"}}),
             Op("pad2d", "X=p", "Out=padded", {{"paddings", Ints{1, 1, 1, 1}}}),
             Op("bilinear_interp_v2", "X=padded", "Out=i",
                {{"out_h", 2}, {"out_w", 4}}),
             Op("reshape2", "X=i", "Out=rows", {{"shape", Ints{-1, 8}}}),
             Op("matmul_v2", "X=rows Y=m", "Out=l"),
             Op("softmax", "X=l", "Out=y")}),
        "x", "y",
        {{"w", RandomFloats({4, 3, 2, 2}, random_)},
         {"m", RandomFloats({8, 5}, random_)}});
  }
  // Returns what the run has added to each count.
  Counts Run(Predictor& predictor, int64_t side) {
    predictor.SetInput("x", RandomFloats({1, 3, side, side}, random_));
    const Counts before = stand_in::Count();
    predictor.Run();
    Counts added = stand_in::Count();
    for (const auto count : {&Counts::allocations, &Counts::uploaded_bytes,
                             &Counts::downloaded_bytes, &Counts::launches,
                             &Counts::library_calls, &Counts::library_queries})
      added.*count -= before.*count;
    return added;
  }

  std::mt19937 random_{1};
};

TEST_F(Preparation, ARepeatedShapeAllocatesNothingAndCopiesOnlyItsPorts) {
  Predictor predictor(Network(), {.place = TestPlace()});
  const Counts first = Run(predictor, 6);
  EXPECT_GT(first.allocations, 0);
  const Counts next = Run(predictor, 6);
  EXPECT_EQ(next.allocations, 0);
  EXPECT_EQ(next.library_queries, 0);
  EXPECT_EQ(next.uploaded_bytes, 3 * 6 * 6 * 4);
  EXPECT_EQ(next.downloaded_bytes, 4 * 5 * 4);
  if (!stand_in::HasLibraries()) return;
  EXPECT_GT(first.library_queries, 0);
  // The ReLU and the biases are in the two calls, and the reshape is in place.
  // Our kernels pad twice, pool, resize and take the softmax.
  EXPECT_EQ(next.library_calls, 2);
  EXPECT_EQ(next.launches, 2 + 5);
}

TEST_F(Preparation, ChangingShapesHoldNoMoreAllocationsAndAllGoBack) {
  const int64_t before = stand_in::Count().live_allocations;
  {
    Predictor predictor(Network(), {.place = TestPlace()});
    Run(predictor, 20);
    const int64_t held = Run(predictor, 20).live_allocations;
    for (int64_t side = 3; side < 20; ++side)
      EXPECT_LE(Run(predictor, side).live_allocations, held);
    // The convolution's algorithm for this size is known.
    EXPECT_LE(Run(predictor, 5).library_queries, 1);
    predictor.ReleaseMemory();
    EXPECT_LT(stand_in::Count().live_allocations, held);
    Run(predictor, 20);
  }
  EXPECT_EQ(stand_in::Count().live_allocations, before);
}

TEST_F(Preparation, ALoopAllocatesNoMoreForMoreIterations) {
  Program program;
  const int body = program.AddBlock(
      0, {{"t"}},
      {Op("sin", "X=y", "Out=t"), Op("elementwise_add", "X=t Y=y", "Out=y"),
       Op("increment", "X=i", "Out=i"),
       Op("less_than", "X=i Y=n", "Out=more")});
  program.blocks[0].ops = {Op("relu", "X=x", "Out=y"), Fill("i", 0),
                           Op("less_than", "X=i Y=n", "Out=more"),
                           While("more", body)};
  Predictor predictor(WithPorts(program, "x,n", "y"), {.place = TestPlace()});
  predictor.SetInput("n", Longs({1}, {5}));
  Run(predictor, 4);
  const int64_t few = Run(predictor, 4).allocations;
  predictor.SetInput("n", Longs({1}, {50}));
  EXPECT_EQ(Run(predictor, 4).allocations, few);
}

}  // namespace
}  // namespace paddle_ops

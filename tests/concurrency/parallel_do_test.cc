// Batches that are split over places.

#include <vector>

#include "tests/concurrency/concurrent_fixture.h"
#include "tests/support/support.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;

TEST_F(Concurrent, ParallelDoGivesEachShardItsOwnCopyOfWhatItWrites) {
  scope_.Var("w") = Longs({1}, {10});
  scope_.Var("x") = Longs({2}, {1, 2});
  const int body =
      Block({}, {Call(Block({}, {Op("elementwise_add", "X=w Y=x", "Out=w")})),
                 Assign("w", "y")});
  Run({Op("get_places", "", "Out=places", {{"device_count", 2}}),
       Op("parallel_do", "inputs=x places=places parameters=w", "outputs=y",
          {{"sub_block", Attribute::Block(body)}})});
  EXPECT_THAT(Values("y"), ElementsAre(11, 12));
  EXPECT_THAT(Values("w"), ElementsAre(11));
}

TEST_F(Concurrent, ParallelDoTakesAWholeResultFromATaskThatStillWritesIt) {
  scope_.Var("x") = Longs({2}, {1, 2});
  scope_.Var("yes") = Bool(true);
  const OpDesc write = Op("scale", "X=x", "Out=y", {{"scale", 2.0}});
  const int writer =
      Block({}, {write, Send("ready", "x"), While("yes", Block({}, {write}))});
  const int body = Block({"ready", "seen"}, {MakeChannel("ready"), Go(writer),
                                             Receive("ready", "seen")});
  Run({Op("get_places", "", "Out=places", {{"device_count", 1}}),
       Op("parallel_do", "inputs=x places=places", "outputs=y",
          {{"sub_block", Attribute::Block(body)}})});
  EXPECT_THAT(Values("y"), ElementsAre(2, 4));
}

TEST_F(Concurrent, ParallelDoSplitsJoinsAndRunsShardsAtOnce) {
  const auto parallel = [&](int places, std::vector<OpDesc> body) {
    Run({MakeChannel("meet"),
         Op("get_places", "", "Out=places", {{"device_count", places}}),
         Op("parallel_do", "inputs=x places=places parameters=w", "outputs=y",
            {{"sub_block", Attribute::Block(Block({"case"}, body))}})});
    return scope_.Get("y").Get<Tensor>();
  };
  scope_.Var("w") = Longs({1}, {10});
  scope_.Var("x") = Longs({10}, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1});
  EXPECT_TRUE(Matches(parallel(4, {Op("reduce_sum", "X=x", "Out=y")}),
                      Longs({4}, {2, 2, 2, 4})));
  const Lod lod = {{0, 1, 3}, {0, 2, 3, 5}};
  scope_.Var("x") = WithLod(Longs({5}, {1, 2, 3, 4, 5}), lod);
  // Each of the two shards waits for the other.
  const OpDesc meet = Select({{"1,meet,w", {}}, {"2,meet,seen", {}}});
  EXPECT_TRUE(
      Matches(parallel(3, {meet, Op("elementwise_mul", "X=x Y=w", "Out=y")}),
              WithLod(Longs({5}, {10, 20, 30, 40, 50}), lod)));
  EXPECT_TRUE(
      Throws([&] { parallel(2, {Op("matmul_v2", "X=x Y=w", "Out=y")}); },
             {"inner dims"}));
  EXPECT_TRUE(Throws([&] { parallel(2, {}); }, {"'y' has no value"}));
}

}  // namespace
}  // namespace paddle_ops

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

// A loop of `n` steps, in which `x` attends to `keys` and joins them.
class GrowingCaches : public testing::Test {
 protected:
  using Counts = std::map<std::string, int64_t>;

  static OpDesc Join(const std::string& parts, const std::string& to,
                     int axis = 2) {
    return Op("concat", "X=" + parts, "Out=" + to, {{"axis", axis}});
  }
  static std::vector<OpDesc> Attend(const std::string& cache,
                                    int softmax_axis = -1) {
    return {Op("matmul_v2", "X=x Y=" + cache, "Out=s", {{"trans_y", true}}),
            Op("softmax", "X=s", "Out=p", {{"axis", softmax_axis}}),
            Op("matmul_v2", "X=p Y=" + cache, "Out=mixed"),
            Op("sin", "X=mixed", "Out=x")};
  }

  static Model Loop(const std::vector<std::vector<OpDesc>>& pieces) {
    const OpDesc test = Op("less_than", "X=i Y=n", "Out=more");
    std::vector<OpDesc> body;
    for (const auto& ops : pieces)
      body.insert(body.end(), ops.begin(), ops.end());
    body.insert(body.end(), {Op("increment", "X=i", "Out=i"), test});
    Program program = MainBlock({});
    const VarDesc joined{.name = "joined", .dtype = DType::kFloat32};
    const int block = program.AddBlock(
        0, {joined, {"s"}, {"p"}, {"mixed"}, {"t"}}, std::move(body));
    program.blocks[0].vars.push_back(
        {.name = "keys", .dtype = DType::kFloat32});
    program.blocks[0].ops = {Op("assign", "X=first", "Out=keys"),
                             Fill("seen", 0, DType::kInt32), Fill("i", 0), test,
                             While("more", block)};
    return WithPorts(program, "x,first,n", "x,keys,seen");
  }

  // The steps of a loop of 3. Every count must give the unoptimised results.
  Counts Steps(const Model& model, const Tensor& x, const Tensor& first) {
    Predictor plain(model, {.optimize = false});
    Predictor fast(model);
    Counts counts;
    std::vector<std::pair<Tensor, Tensor>> results;
    for (const int64_t n : {1, 0, 40, 3}) {
      for (Predictor* predictor : {&plain, &fast}) {
        predictor->SetInput("x", x);
        predictor->SetInput("first", first);
        predictor->SetInput("n", Longs({1}, {n}));
      }
      plain.Run();
      counts = CountSteps(fast);
      for (size_t i = 0; i < 3; ++i)
        results.emplace_back(fast.Output(i), plain.Output(i));
    }
    // Compared only now, since a later run must not write over an output.
    for (const auto& [got, want] : results)
      EXPECT_TRUE(Matches(got, want, 1e-5));
    return counts;
  }
  Counts Steps(const Model& model, const Shape& first = {2, 3, 2, 5}) {
    return Steps(model, RandomFloats({2, 3, 1, 5}, random_),
                 RandomFloats(first, random_));
  }
  bool GrowsInPlace(const Model& model, const Shape& first = {2, 3, 2, 5}) {
    Counts counts = Steps(model, first);
    return counts["@append_to_cache"] == 3 && counts["concat"] == 0 &&
           counts["@read_cache"] == 0;
  }

  const std::vector<OpDesc> join_ = {Join("keys,x", "joined")};
  const std::vector<OpDesc> store_ = {Op("assign", "X=joined", "Out=keys")};
  std::mt19937 random_{2};
};

TEST_F(GrowingCaches, TakeEachOrderOfJoiningAttendingAndStoring) {
  EXPECT_TRUE(GrowsInPlace(Loop({join_, Attend("joined"), store_})));
  EXPECT_TRUE(GrowsInPlace(Loop({join_, store_, Attend("joined")})));
  EXPECT_TRUE(GrowsInPlace(Loop({join_, store_, Attend("keys")})));
  EXPECT_TRUE(GrowsInPlace(Loop({Attend("keys"), join_, store_})));
  EXPECT_TRUE(
      GrowsInPlace(Loop({{Join("keys,x,x", "keys", -2)}, Attend("keys")})));
}

TEST_F(GrowingCaches, MayStartEmpty) {
  const Model model = Loop({join_, Attend("joined"), store_});
  EXPECT_TRUE(GrowsInPlace(model, {2, 3, 0, 5}));
  EXPECT_TRUE(GrowsInPlace(model, {0}));
}

TEST_F(GrowingCaches, ShowTheirOwnShapeAndNotTheirRoom) {
  for (const std::string read : {"keys", "joined"}) {
    const std::vector<OpDesc> shape = {
        Op("shape", "Input=" + read, "Out=seen")};
    EXPECT_TRUE(GrowsInPlace(
        read == "keys" ? Loop({shape, join_, Attend("joined"), store_})
                       : Loop({join_, shape, Attend("joined"), store_})));
  }
}

TEST_F(GrowingCaches, GrowAlongAnyAxis) {
  for (const int axis : {0, 1, 3}) {
    Shape first = {2, 3, 1, 5};
    first[axis] = 4;
    EXPECT_TRUE(GrowsInPlace(
        Loop({{Join("keys,x", "joined", axis), Op("cos", "X=x", "Out=x")},
              store_}),
        first));
  }
}

TEST_F(GrowingCaches, KeepTheSequencesOfTheirParts) {
  const Tensor rows = WithLod(RandomFloats({3, 2}, random_), {{0, 1, 3}});
  EXPECT_EQ(Steps(Loop({{Join("keys,x", "joined", 0)}, store_}), rows,
                  rows)["@append_to_cache"],
            3);
}

TEST_F(GrowingCaches, ServeAnAttentionThatFallsBack) {
  EXPECT_TRUE(GrowsInPlace(Loop({join_, Attend("joined", 1), store_})));
}

TEST_F(GrowingCaches, StayDenseIfThatCouldChangeAResult) {
  const std::vector<OpDesc> peek = {Op("shape", "Input=keys", "Out=seen")};
  const std::vector<OpDesc> mean = {Op("reduce_mean", "X=joined", "Out=x",
                                       {{"dim", Ints{2}}, {"keep_dim", true}})};
  for (const Model& model :
       {Loop({join_, Attend("keys"), store_}),
        Loop({join_, peek, Attend("joined"), store_}),
        Loop({join_, mean, store_}),
        Loop({{Join("x,keys", "joined")}, Attend("joined"), store_}),
        Loop({join_, store_, {Op("sin", "X=x", "Out=keys")}})})
    EXPECT_EQ(Steps(model)["@append_to_cache"], 0);
}

TEST_F(GrowingCaches, RefuseAPartThatDoesNotFitAndThenRunAgain) {
  Predictor predictor(Loop({join_, Attend("joined"), store_}));
  predictor.SetInput("x", RandomFloats({2, 3, 1, 5}, random_));
  predictor.SetInput("n", Longs({1}, {4}));
  predictor.SetInput("first", RandomFloats({2, 4, 2, 5}, random_));
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"cannot be joined"}));
  predictor.SetInput("first", RandomFloats({2, 3, 2, 5}, random_));
  predictor.Run();
  EXPECT_EQ(predictor.Output(1).shape(), (Shape{2, 3, 6, 5}));
}

}  // namespace
}  // namespace paddle_ops

#include <cstdint>
#include <random>
#include <vector>

#include "paddle_ops/framework/runtime/memory_planner.h"
#include "tests/support/support.h"

namespace paddle_ops {
namespace {

TEST(Tensor, CopiesShareUntilOneIsWritten) {
  Tensor first = Floats({2}, {1, 2});
  const Tensor second = first;
  EXPECT_EQ(first.raw_data(), second.raw_data());
  first.mutable_data<float>()[0] = 5;
  EXPECT_TRUE(Matches(second, Floats({2}, {1, 2})));
  EXPECT_TRUE(Matches(first, Floats({2}, {5, 2})));
}

TEST(Tensor, RefusesBadShapesLodsAndTypes) {
  EXPECT_THROW(Tensor(DType::kFloat32, {-1}), Error);
  EXPECT_THROW(Tensor(DType::kFloat32, {int64_t{1} << 40, int64_t{1} << 40}),
               Error);
  EXPECT_THROW(Shape(Ints(10, 1)), Error);
  Tensor rows(DType::kFloat32, {3});
  EXPECT_THROW(rows.data<double>(), Error);
  for (const Lod& lod :
       {Lod{{0, 2}}, Lod{{1, 3}}, Lod{{0, 4, 3}}, Lod{{0, 5}, {0, 3}}})
    EXPECT_THROW(rows.set_lod(lod), Error);
}

TEST(Scope, LookupClimbsAndCreationShadows) {
  Scope root;
  root.Var("x") = 1;
  Scope& child = root.NewChild();
  EXPECT_EQ(child.FindVar("x"), &root.Var("x"));
  EXPECT_EQ(child.FindLocalVar("x"), nullptr);
  child.Var("x") = 2;
  child.Var("y") = 3;
  EXPECT_EQ(child.Get("x").Get<int32_t>(), 2);
  EXPECT_EQ(root.Get("x").Get<int32_t>(), 1);
  EXPECT_TRUE(Throws([&] { root.Get("y"); }, {"'y'"}, ErrorCode::kNotFound));
}

TEST(Modules, AreRefusedByTheStaticLibrary) {
  EXPECT_TRUE(Throws([] { Executor(Program(), {.use_mkldnn = true}); },
                     {"links the static library"}, ErrorCode::kUnavailable));
}

TEST(MemoryPlanner, HonoursInPlaceHintsAndReusesWhatIsDead) {
  const std::vector<MemoryRequest> requests = {
      {640, 0, 1}, {640, 1, 2, 0}, {640, 2, 3}, {640, 3, 4}};
  const MemoryPlan plan = PlanMemory(requests);
  EXPECT_EQ(plan.offsets[0], plan.offsets[1]);
  EXPECT_EQ(plan.total_bytes, 1280U);
}

TEST(MemoryPlanner, NeverOverlapsTensorsThatLiveAtOnce) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    std::vector<MemoryRequest> requests(30);
    for (int i = 0; i < 30; ++i)
      requests[i] = {1 + random() % 999, i, i + static_cast<int>(random() % 6)};
    const MemoryPlan plan = PlanMemory(requests);
    for (int i = 0; i < 30; ++i) {
      const size_t end = plan.offsets[i] + requests[i].bytes;
      ASSERT_LE(end, plan.total_bytes);
      for (int j = i + 1; j < 30 && j <= requests[i].last; ++j)
        ASSERT_TRUE(end <= plan.offsets[j] ||
                    plan.offsets[j] + requests[j].bytes <= plan.offsets[i]);
    }
  }
}

}  // namespace
}  // namespace paddle_ops

#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/support/fusions.h"

namespace paddle_ops {
namespace {

OpDesc Reshape(const std::string& from, const std::string& to,
               const Ints& dims) {
  return Op("reshape2", "X=" + from, "Out=" + to, {{"shape", dims}});
}
OpDesc Permute(const std::string& from, const std::string& to,
               const Ints& axes) {
  return Op("transpose2", "X=" + from, "Out=" + to, {{"axis", axes}});
}
OpDesc Index(const std::string& from, const std::string& to, int64_t index) {
  return Op("slice", "Input=" + from, "Out=" + to,
            {{"axes", Ints{0}},
             {"starts", Ints{index}},
             {"ends", Ints{index + 1}},
             {"decrease_axis", Ints{0}}});
}

class AttentionViews : public testing::Test {
 protected:
  // `ops` give q, k and v, of [batch, heads, tokens, depth].
  StepCounts Steps(std::vector<OpDesc> ops, const Shape& x,
                   const std::string& fetches = "y") {
    ops.insert(ops.end(),
               {Op("matmul_v2", "X=q Y=k", "Out=s", {{"trans_y", true}}),
                Op("softmax", "X=s", "Out=weights"),
                Op("matmul_v2", "X=weights Y=v", "Out=y")});
    return StepsAfterPasses(ops, {{"x", RandomFloats(x, random_)}}, fetches,
                            constants_);
  }

  // Appends a linear layer, whose result is cut into two heads.
  void Project(std::vector<OpDesc>& ops, const std::string& from,
               const std::string& to, int64_t columns = 8,
               bool transposed = false) {
    constants_[to + "_w"] = RandomFloats(
        transposed ? Shape{columns, 6} : Shape{6, columns}, random_);
    constants_[to + "_b"] = RandomFloats({columns}, random_);
    ops.insert(ops.end(),
               {Op("matmul_v2", StrCat("X=", from, " Y=", to, "_w"),
                   StrCat("Out=", to, "0"), {{"trans_y", transposed}}),
                Op("elementwise_add", StrCat("X=", to, "0 Y=", to, "_b"),
                   StrCat("Out=", to, "1")),
                Reshape(to + "1", to + "2", {0, 0, 2, -1}),
                Permute(to + "2", to, {0, 2, 1, 3})});
  }

  const StepCounts one_step_ = {{"@attention", 1}};
  const std::vector<OpDesc> vit_ = {Reshape("x", "parts", {0, -1, 3, 2, 4}),
                                    Permute("parts", "all", {2, 0, 3, 1, 4}),
                                    Index("all", "q", 0), Index("all", "k", 1),
                                    Index("all", "v", 2)};
  ParameterMap constants_;
  std::mt19937 random_{7};
};

TEST_F(AttentionViews, ReadsThePartsOfOneProjection) {
  for (const int64_t tokens : {1, 9}) {
    const Shape x = {2, tokens, 24};
    EXPECT_EQ(Steps(vit_, x), one_step_);
    EXPECT_EQ(Steps({vit_[0], vit_[1], Op("unbind", "X=all", "Out=v,q,k")}, x),
              one_step_);
    EXPECT_EQ(
        Steps({Reshape("x", "heads", {0, 0, 2, 12}),
               Permute("heads", "all", {0, 2, 1, 3}),
               Op("split", "X=all", "Out=q,k,v", {{"axis", -1}, {"num", 3}})},
              x),
        one_step_);
  }
}

TEST_F(AttentionViews, LeavesWhatIsAlsoUsedElsewhere) {
  EXPECT_EQ(
      Steps(vit_, {2, 5, 24}, "y,all"),
      (StepCounts{{"@attention", 1}, {"reshape2", 1}, {"transpose2", 1}}));
  EXPECT_EQ(Steps(vit_, {2, 5, 24}, "y,k")["slice"], 1);
}

TEST_F(AttentionViews, LeavesViewsThatNeedACopy) {
  EXPECT_EQ(
      Steps({Permute("x", "heads", {0, 2, 1, 3}),
             Reshape("heads", "all", {3, 4, 5, 4}), vit_[2], vit_[3], vit_[4]},
            {6, 5, 2, 4}),
      (StepCounts{{"@attention", 1}, {"transpose2", 1}}));
}

TEST_F(AttentionViews, FallsBackIfAReshapeJoinsWhatASplitLeftApart) {
  EXPECT_EQ(Steps({Op("split", "X=x", "Out=a,k,v", {{"axis", 2}, {"num", 3}}),
                   Reshape("a", "q", {2, -1, 4})},
                  {2, 5, 12}),
            one_step_);
  EXPECT_EQ(
      Steps({Op("split", "X=x", "Out=a,b,c", {{"axis", 2}, {"num", 3}}),
             Reshape("a", "q", {2, -1, 10}), Reshape("b", "k", {2, -1, 10}),
             Reshape("c", "v", {2, 2, -1})},
            {2, 5, 12}),
      one_step_);
}

TEST_F(AttentionViews, MergesThreeProjections) {
  for (const bool transposed : {false, true}) {
    std::vector<OpDesc> ops;
    Project(ops, "x", "v", 20, transposed);
    Project(ops, "x", "q", 8, transposed);
    Project(ops, "x", "k", 8, transposed);
    EXPECT_EQ(Steps(ops, {3, 7, 6}),
              (StepCounts{{"@attention", 1}, {"@fused_linear", 1}}));
    EXPECT_EQ(Steps(ops, {3, 7, 6}, "y,k1"),
              (StepCounts{{"@attention", 1}, {"@fused_linear", 2}}));
  }
}

TEST_F(AttentionViews, MergesLargeProjections) {
  std::vector<OpDesc> ops;
  Project(ops, "x", "q");
  Project(ops, "x", "k");
  Project(ops, "x", "v", 12'000);
  EXPECT_EQ(Steps(ops, {1, 2, 6})["@fused_linear"], 1);
}

TEST_F(AttentionViews, MergesOnlyProjectionsOfOneInput) {
  // DETR adds positions to the queries and the keys.
  std::vector<OpDesc> ops = {Op("sin", "X=x", "Out=placed")};
  Project(ops, "x", "v");
  Project(ops, "placed", "q");
  Project(ops, "placed", "k");
  EXPECT_EQ(Steps(ops, {3, 7, 6}),
            (StepCounts{{"@attention", 1}, {"@fused_linear", 2}, {"sin", 1}}));

  ops.clear();
  Project(ops, "x", "q");
  ops.push_back(Op("sin", "X=x", "Out=x"));
  Project(ops, "x", "k");
  Project(ops, "x", "v", 8, /*transposed=*/true);
  EXPECT_EQ(Steps(ops, {3, 7, 6})["@fused_linear"], 3);
}

}  // namespace
}  // namespace paddle_ops

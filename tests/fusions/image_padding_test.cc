#include <random>
#include <string>

#include "tests/support/fusions.h"

namespace paddle_ops {
namespace {

StepCounts PaddingSteps(const Ints& paddings, const std::string& mode) {
  std::mt19937 random(2);
  const AttrMap depth = {{"axes", Ints{2}}};
  return StepsAfterPasses({Op("conv2d", "Input=x Filter=w", "Output=image"),
                           Op("unsqueeze2", "X=image", "Out=volume", depth),
                           Op("pad3d", "X=volume", "Out=padded",
                              {{"paddings", paddings},
                               {"mode", mode},
                               {"value", 1.5},
                               {"data_format", "NCDHW"}}),
                           Op("squeeze2", "X=padded", "Out=flat", depth),
                           Op("conv2d", "Input=flat Filter=w", "Output=y")},
                          {{"x", RandomFloats({2, 3, 4, 5}, random)}}, "y",
                          {{"w", RandomFloats({3, 3, 1, 1}, random)}});
}

TEST(ImagePadding, StaysInTheLayoutOfItsNeighbours) {
  for (const char* mode : {"constant", "reflect", "replicate", "circular"})
    EXPECT_EQ(
        PaddingSteps({1, 2, 3, 0, 0, 0}, mode),
        (StepCounts{{"@fused_conv2d", 2}, {"pad2d", 1}, {"transpose2", 1}}));
}

TEST(ImagePadding, LeavesAPaddingOfTheDepth) {
  EXPECT_EQ(PaddingSteps({1, 2, 3, 0, 1, -1}, "constant")["pad3d"], 1);
}

}  // namespace
}  // namespace paddle_ops

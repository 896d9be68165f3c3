#include "paddle_ops/platform/dtype.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "paddle_ops/platform/place.h"

namespace paddle_ops {
namespace {

TEST(DTypeTest, ConversionsAreDefinedForEveryValue) {
  EXPECT_EQ(ConvertElement<int32_t>(-2.9F), -2);
  EXPECT_EQ(ConvertElement<int32_t>(1e20F), INT32_MAX);
  EXPECT_EQ(ConvertElement<int64_t>(-1e300), INT64_MIN);
  EXPECT_EQ(ConvertElement<int64_t>(NAN), 0);
  EXPECT_EQ(ConvertElement<uint8_t>(257.0F), 1);
  EXPECT_TRUE(ConvertElement<bool>(Half(0.25F)));
}

TEST(DTypeTest, HalfRoundsToEvenAndOverflows) {
  EXPECT_EQ(Half(1.0F).bits, 0x3c00);
  EXPECT_EQ(static_cast<float>(Half(2049)), 2048.0F);
  EXPECT_TRUE(std::isinf(static_cast<float>(Half(1e6))));
}

TEST(DTypeTest, KnowsNamesAndNumbers) {
  EXPECT_EQ(DTypeFromNumber(20), DType::kUInt8);
  EXPECT_EQ(DTypeFromName("float16"), DType::kFloat16);
  EXPECT_THROW(DTypeFromNumber(29), Error);
  EXPECT_THROW(DTypeFromNumber(256 + 5), Error);
}

TEST(TextTest, FormatsNumbersListsAndOwnTypes) {
  EXPECT_EQ(StrCat(0.1F, ' ', std::vector{2, -3}, " ", true, " ", DType::kInt8),
            "0.1 [2, -3] true int8");
}

TEST(PlaceTest, ReadsWhatItWrites) {
  EXPECT_EQ(StrCat(ParsePlace("cuda:3")), "cuda:3");
  EXPECT_EQ(StrCat(ParsePlace("cpu")), "cpu");
  for (const char* bad : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x"}) {
    EXPECT_THROW(ParsePlace(bad), Error) << bad;
  }
}

}  // namespace
}  // namespace paddle_ops

#include <string>

#include "paddle_ops/platform/marked_text.h"
#include "paddle_ops/platform/wildcard.h"
#include "tests/support/support.h"

namespace paddle_ops {

namespace {

using namespace std::string_literals;

std::string Decoded(std::string text) {
  DecodeMarkedText(text);
  return text;
}

TEST(MarkedText, BothByteOrdersGiveEachLengthOfUtf8) {
  const std::string want = "aé模\xF0\x9F\x98\x80";
  EXPECT_EQ(Decoded("\xFF\xFE\x61\0\xE9\0\x21\x6A\x3D\xD8\0\xDE"s), want);
  EXPECT_EQ(Decoded("\xFE\xFF\0\x61\0\xE9\x6A\x21\xD8\x3D\xDE\0"s), want);
  EXPECT_EQ(Decoded("\xEF\xBB\xBF" + want), want);
  EXPECT_EQ(Decoded("\xFF\xFE"), "");
}

TEST(MarkedText, AnOddByteOrHalfAPairIsRefused) {
  for (const std::string& text : {"\xFF\xFE\x61"s, "\xFE\xFF\xD8\x3D"s,
                                  "\xFE\xFF\xDE\0"s, "\xFE\xFF\xD8\x3D\0\x61"s})
    EXPECT_TRUE(
        Throws([&] { Decoded(text); }, {"UTF-16"}, ErrorCode::kBadFile));
}

TEST(Wildcard, MatchesAsAShellDoes) {
  const struct {
    const char* pattern;
    const char* fits;
    const char* misses;
  } kCases[] = {{"", "", "a"},
                {"fc_*", "fc_", "fc"},
                {"*.w_?", "conv.w_.w_0", "conv.w_10"},
                {"a*b*c", "abxbcc", "abcb"},
                {"fc_[0-2x]", "fc_x", "fc_3"},
                {"[!a-c]", "d", "b"},
                {"[]a-]", "-", "b"},
                {"[[:digit:]_]*", "7a", "a7"},
                {"a[b", "a[b", "ab"},
                {R"(\*\?)", "*?", "*a"}};
  for (const auto& [pattern, fits, misses] : kCases) {
    EXPECT_TRUE(MatchesWildcard(pattern, fits)) << pattern;
    EXPECT_FALSE(MatchesWildcard(pattern, misses)) << pattern;
  }
}

}  // namespace

}  // namespace paddle_ops

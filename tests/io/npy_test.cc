#include <cstdint>
#include <string>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

using namespace std::string_literals;

Tensor Load(const std::string& header, const std::string& data,
            char version = 1) {
  const TempFolder folder;
  WriteFile(folder / "x.npy",
            "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
                std::string(version == 1 ? 1 : 3, '\0') + header + data);
  return LoadNpy(folder / "x.npy");
}

std::string Header(const std::string& descr, const std::string& shape,
                   const std::string& fortran = "False") {
  return StrCat("{'descr': '", descr, "', 'fortran_order': ", fortran,
                ", 'shape': ", shape, ", }\n");
}

TEST(Npy, RoundTripsEveryDTypeAndRank) {
  using enum DType;
  const TempFolder folder;
  for (const DType dtype :
       {kBool, kUInt8, kInt8, kInt32, kInt64, kFloat16, kFloat32, kFloat64}) {
    for (const Tensor& values :
         {Longs({}, {7}), Longs({0, 2}, {}), Longs({3}, {0, 1, 9}),
          Longs({2, 1}, {4, 0})}) {
      SaveNpy(values.Cast(dtype), folder / "x.npy");
      EXPECT_TRUE(Matches(LoadNpy(folder / "x.npy"), values.Cast(dtype)));
    }
  }
}

TEST(Npy, ReadsEveryVersionAndOrder) {
  for (const char version : {'\1', '\2', '\3'})
    EXPECT_TRUE(Matches(Load(Header(">i4", "(1,)"), "\0\0\1\2"s, version),
                        Tensor::Of<int32_t>({1}, {258})));
  EXPECT_TRUE(Matches(Load(Header("|u1", "(2L, 3L)", "True"), "\1\4\2\5\3\6"),
                      Tensor::Of<uint8_t>({2, 3}, {1, 2, 3, 4, 5, 6})));
}

TEST(Npy, NamesWhatIsWrong) {
  EXPECT_TRUE(Throws([] { Load(Header("<f4", "(99999999999,)"), "1234"); },
                     {"x.npy", "cut"}));
  EXPECT_TRUE(Throws([] { Load(Header("|O", "(1,)"), ""); }, {"dtype '|O'"}));
  EXPECT_TRUE(
      Throws([] { Load(Header("|u1", "(1,)"), "12"); }, {"1 bytes after"}));
  EXPECT_TRUE(Throws([] { Load(Header("|u1", "(a,)"), "1"); }, {"shape"}));
}

}  // namespace
}  // namespace paddle_ops

// The cases that Paddle exports are in tests/operators/exports_test.cc.

#include <string>
#include <string_view>
#include <vector>

#include "tests/operators/fixtures.h"

namespace paddle_ops {
namespace {

// An operator whose `values` are 1 + 2i and then `second`.
Program WithValues(std::string_view type, DType dtype,
                   std::string_view second = "c { r: 3 i: -4 }") {
  return ParseProgram(StrCat(R"(blocks { parent_idx: -1 ops { type: ")", type,
                             R"("
           outputs { parameter: "Out" arguments: "y" }
           attrs { name: "shape" type: INTS ints: 2 }
           attrs { name: "dtype" type: INT i: )",
                             static_cast<int>(dtype), R"( }
           attrs { name: "values" type: SCALARS
                   scalars { c { r: 1 i: 2 } } scalars { )",
                             second, R"( } } }
         ops { type: "fetch" inputs { parameter: "X" arguments: "y" } } })"));
}

TEST(ComplexValues, NeedNoDeclaration) {
  Predictor predictor(Model{WithValues("assign_value", DType::kComplex128)});
  predictor.Run();
  ASSERT_EQ(predictor.Output(0).dtype(), DType::kComplex128);
  const auto* values = predictor.Output(0).data<Complex128>();
  EXPECT_THAT(std::vector(values, values + predictor.Output(0).numel()),
              testing::ElementsAre(Complex128(1, 2), Complex128(3, -4)));
}

TEST(ComplexValues, NeverLoseTheirImaginaryParts) {
  EXPECT_TRUE(Throws([] { WithValues("assign_value", DType::kFloat32); },
                     {"complex attributes of assign_value"},
                     ErrorCode::kUnsupported));
  EXPECT_TRUE(Throws([] { WithValues("fill_constant", DType::kComplex64); },
                     {"complex attributes of fill_constant"},
                     ErrorCode::kUnsupported));
  EXPECT_TRUE(
      Throws([] { WithValues("assign_value", DType::kComplex64, "r: 3"); },
             {"complex attributes"}, ErrorCode::kUnsupported));
}

}  // namespace
}  // namespace paddle_ops

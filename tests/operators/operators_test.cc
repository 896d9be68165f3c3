#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "tests/operators/harness.h"
#include "tests/support/other_back_ends.h"

namespace paddle_ops {
namespace {

const std::vector<OpCase>& AllCases() {
  static const std::vector<OpCase> cases = [] {
    std::vector<OpCase> all = RecordedCases();
    for (OpCase& test : KnownCases()) all.push_back(std::move(test));
    return all;
  }();
  return cases;
}

class Operator : public testing::TestWithParam<size_t> {};

// The number in a recorded case's name is its line in the file.
TEST_P(Operator, GivesTheKnownResult) { CheckOp(AllCases()[GetParam() - 1]); }
INSTANTIATE_TEST_SUITE_P(Table, Operator,
                         testing::Range<size_t>(1, AllCases().size() + 1),
                         [](const auto& test) {
                           return StrCat(AllCases()[test.param - 1].type, "_",
                                         test.param);
                         });

using Operators = OnOtherBackEnds<>;

TEST_P(Operators, GiveTheKnownResults) {
  const int64_t launches = CountTestDevice().launches;
  for (size_t i = 0; i < AllCases().size(); ++i) {
    SCOPED_TRACE(StrCat(AllCases()[i].type, "_", i + 1));
    CheckOp(AllCases()[i], options());
  }
  EXPECT_EQ(CountTestDevice().launches > launches + 1000,
            options().place == TestPlace());
}
INSTANTIATE_TEST_SUITE_P(Each, Operators, testing::ValuesIn(OtherBackEnds()),
                         testing::PrintToStringParamName());

TEST(Registry, FillAnyHasItsGradientRule) {
  const std::vector<OpDesc> backward =
      OpRegistry::Global()
          .Find("fill_any")
          ->gradient(Op("fill_any", "X=x", "Out=y"));
  Scope scope;
  scope.Var("y@GRAD") = Floats({2}, {3, 4});
  Executor(MainBlock(backward)).Run(scope);
  EXPECT_TRUE(Matches(scope.Get("x@GRAD").Get<Tensor>(), Floats({2}, {0, 0})));
}

struct AddConstant {
  Input x;
  Output out;
  float amount = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out).MayReuse(x);
    s.Attr("amount", amount);
  }
  void Infer(InferContext& c) const { c.Set(out, c[x]); }
  template <class T>
  void Run(KernelContext& c) const {
    const T* in = c.Read<T>(x);
    T* result = c.Write<T>(out);
    for (int64_t i = 0; i < c[x].numel(); ++i) result[i] = in[i] + amount;
  }
};

TEST(Registry, TakesAHostsOperatorOnce) {
  const auto def = OpDef<AddConstant>("add_constant", "X + amount.")
                       .Kernels(kFloats)
                       .Internal();
  if (OpRegistry::Global().Find("add_constant") == nullptr)
    OpRegistry::Global().Add(def);
  CheckOp({"add_constant",
           {{"X", {Floats({2}, {1, 2})}}},
           {{"amount", 2}},
           {{"Out", {Floats({2}, {3, 4})}}}});
  EXPECT_TRUE(
      Throws([&] { OpRegistry::Global().Add(def); }, {"already registered"}));
}

}  // namespace

}  // namespace paddle_ops
